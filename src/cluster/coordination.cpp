#include "cluster/coordination.h"

#include <algorithm>
#include <thread>

#include "catalog/catalog.h"
#include "cluster/ddl/on_cluster.h"
#include "cluster/ddl/task_worker.h"
#include "cluster/replication/replicas.h"
#include "cluster/replication/statements.h"
#include "cluster/replication/system_tables.h"
#include "exec/coordinator.h"
#include "exec/statements/statements.h"
#include "storage/state/store.h"

namespace howdah::cluster {
namespace {

constexpr std::size_t longest_path = 1000;

/// Empty outside a task's session.
std::string task_setting(const Settings& settings, std::string_view name) {
    const auto found = settings.others.find(name);
    return found != settings.others.end() ? found->second : "";
}

bool is_valid_path(std::string path) {
    path += '/';
    const auto has = [&](std::string_view piece) { return path.find(piece) != std::string::npos; };
    const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
    return path.starts_with('/') && path.size() <= longest_path && !has("//") && !has("/./") && !has("/../") &&
           std::ranges::none_of(path, is_control) && path != "/" && !path.starts_with("/zookeeper/") &&
           !path.starts_with(fmt::format("{}/ddl/", TaskQueue::root));
}

}  // namespace

class Coordination::WithZooKeeper final : public Coordinator {
public:
    explicit WithZooKeeper(Node& node)
        : node_(node), zookeeper_(*node.configuration()), replicas_(std::make_shared<Replicas>(node, zookeeper_)) {
        add_replica_tables(node.catalog().system_tables(), replicas_.get());
        add_task_table(node, &zookeeper_);
        node.catalog().store().set_replicator(replicas_);
        node.engine().set_coordinator(this);
        node.is_current = [this](const Table& table) {
            const ReplicaPointer replica = table.is_replicated() ? replicas_->find(table.id) : nullptr;
            return !replica || replica->is_current();
        };
    }

    void start() {
        replicas_->start();
        worker_.emplace(node_, zookeeper_);
    }

    ~WithZooKeeper() override {
        worker_.reset();
        node_.engine().set_coordinator(nullptr);
        node_.catalog().store().set_replicator(nullptr);
        replicas_->stop();
        zookeeper_.close();
        while (replicas_.use_count() > 1) {  // A merge may be committing, and fails now that there is no session.
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
    }

    bool takes(const ast::Statement& statement, const Transaction& transaction, std::string_view database) override {
        return statement.on_cluster || is_for_replicas(statement, transaction, database);
    }

    Outcome run(const ast::Statement& statement, StatementContext& context) override {
        if (!statement.on_cluster) {
            return run_on_replicas(statement, context, *replicas_, "");
        }
        const std::string task = task_setting(context.query.settings, task_path_setting);
        if (task.empty()) {
            return run_on_cluster(statement, context, node_, zookeeper_);
        }
        ast::Statement own = statement;
        own.on_cluster.reset();
        return is_for_replicas(own, context.transaction, context.query.database)
                   ? run_on_replicas(own, context, *replicas_, task)
                   : run_once(own, context);
    }

    Replication resolve(const Replication& written, const Database& database, const std::string& table,
                        const Settings& settings) override {
        const std::string uuid = task_setting(settings, task_uuid_setting);
        const Macros macros = {
            {"database", database.name}, {"table", table}, {"uuid", uuid.empty() ? random_uuid() : uuid}};
        Replication name{node_.expand_macros(written.path, macros), node_.expand_macros(written.replica, macros)};
        name.path.resize(name.path.find_last_not_of('/') + 1);
        if (!is_valid_path(name.path)) {
            throw Error(SqlState::invalid_table_definition, "\"{}\" cannot be a table's path in ZooKeeper", name.path)
                .with_hint("Give one such as '/clickhouse/tables/{{shard}}/{}'.", table);
        }
        if (name.replica.find('/') != std::string::npos || !is_valid_path("/replicas/" + name.replica)) {
            throw Error(SqlState::invalid_table_definition, "\"{}\" cannot be a replica's name", name.replica);
        }
        return name;
    }

private:
    /// A server that dies between a task's commit and its report finds the task again.
    static Outcome run_once(const ast::Statement& statement, StatementContext& context) {
        const std::string key = "last ON CLUSTER task";
        const std::string uuid = task_setting(context.query.settings, task_uuid_setting);
        if (const MemoPtr last = context.transaction.find_memo(memo_namespace, key); last && last->value == uuid) {
            return {};
        }
        Outcome outcome = run_statement(statement, context);
        context.transaction.put_memo(memo_namespace, key, uuid);
        return outcome;
    }

    Node& node_;
    ZooKeeper zookeeper_;
    std::shared_ptr<Replicas> replicas_;
    std::optional<TaskWorker> worker_;
};

Coordination::Coordination(Node& node) {
    if (node.configuration()->zookeeper_hosts.empty()) {
        add_replica_tables(node.catalog().system_tables(), nullptr);
        add_task_table(node, nullptr);
    } else {
        state_ = std::make_unique<WithZooKeeper>(node);
    }
}

Coordination::~Coordination() = default;

void Coordination::start() {
    if (state_) {
        state_->start();
    }
}

}  // namespace howdah::cluster
