// Distributed(cluster, database, table[, sharding_key[, policy]]): holds nothing, and stands for a table on each shard.
#include "cluster/distributed/engine.h"

#include <thread>

#include "catalog/catalog.h"
#include "cluster/distributed/read_service.h"
#include "cluster/distributed/shard_sink.h"
#include "cluster/distributed/sharding.h"
#include "cluster/distributed/staged_table.h"
#include "cluster/distributed/table_functions.h"
#include "exec/engines/table_engine.h"
#include "exec/recipes.h"

namespace howdah::cluster {
namespace {

std::weak_ptr<DistributedTables> the_instance;

ShardedTable target_of(const TableDefinition& table) {
    const ast::Storage& storage = table.storage;
    limit_arguments(storage, 5);
    if (storage.engine_arguments.size() < 3) {
        throw Error(SqlState::invalid_table_definition, "engine Distributed takes a cluster, a database and a table")
            .with_hint("Write Distributed(main, default, events_local, rand()), for example.")
            .at(storage.engine->offset);
    }
    const std::optional<ast::Name> database =
        argument_database({.engine = storage.engine, .engine_arguments = {storage.engine_arguments[1]}});
    ShardedTable target;
    target.node = running_node();
    target.cluster = target.node->cluster(argument_name(storage, 0).text);
    target.database = database ? database->text : "";
    target.name = argument_name(storage, 2).text;
    if (storage.engine_arguments.size() > 3) {
        target.key = bind_sharding_key(*storage.engine_arguments[3], table);
    }
    return target;
}

ShardedTablePointer target_of(const Table& table, Transaction& transaction, std::string user) {
    auto target = std::make_shared<ShardedTable>(target_of(table.definition));
    if (target->database.empty()) {
        target->database = transaction.snapshot().database_of(table)->name;
    }
    target->user = std::move(user);
    return target;
}

void define(TableDefinition& definition) {
    target_of(definition);
    // These tune ClickHouse's queue of inserts, and here no insert is queued.
    define_without_keys(definition,
                        {"fsync_after_insert", "fsync_directories", "bytes_to_throw_insert", "bytes_to_delay_insert",
                         "max_delay_to_insert", "background_insert_batch", "background_insert_split_batch_on_failure",
                         "background_insert_sleep_time_ms", "background_insert_max_sleep_time_ms", "flush_on_detach"});
}

void open_remote(const Table& table, Transaction& transaction, TableSource& source) {
    read_from_shards(target_of(table, transaction, transaction.rights().user_name()), transaction, source);
}

std::unique_ptr<RowSink> make_sink(const Table& table, bool is_direct, StatementContext& context) {
    Transaction& transaction = context.transaction;
    std::string user = transaction.rights().user_name();
    if (context.query.user.empty()) {  // Nobody asks for a Buffer's flush.
        transaction.run_as(table.definition.owner, [&] { user = transaction.rights().user_name(); });
    }
    const ShardedTablePointer target = target_of(table, transaction, std::move(user));
    return make_shard_sink(target, table.definition, is_direct, DistributedTables::instance()->decisions(), context);
}

const TableEngine distributed_engine{
    .name = "Distributed", .define = define, .is_mutable = false, .open_remote = open_remote, .make_sink = make_sink};

}  // namespace

DistributedTables::DistributedTables(Node& node) : node_(node), self_(this, [](DistributedTables* /*tables*/) {}) {
    if (!node.configuration()->secret.empty()) {
        keep_recipes();
        offer_reading(node);
        decisions_ = std::make_unique<Decisions>(node);
        spools_ = std::make_unique<Spools>(node);
    }
    the_instance = self_;
    register_table_engine(distributed_engine);
    register_cluster_functions();
    node.catalog().system_tables().add(staged_inserts_table());
}

DistributedTables::~DistributedTables() {
    if (spools_) {
        spools_->stop();
    }
    self_.reset();
    while (!the_instance.expired()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

std::shared_ptr<DistributedTables> DistributedTables::instance() {
    if (std::shared_ptr<DistributedTables> running = the_instance.lock()) {
        return running;
    }
    throw Error(SqlState::admin_shutdown, "the server is stopping");
}

std::shared_ptr<Node> running_node() {
    const std::shared_ptr<DistributedTables> tables = DistributedTables::instance();
    return {tables, &tables->node()};
}

}  // namespace howdah::cluster
