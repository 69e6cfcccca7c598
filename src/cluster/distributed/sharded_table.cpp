#include "cluster/distributed/sharded_table.h"

#include <algorithm>
#include <array>

#include "cluster/distributed/own_tables.h"
#include "cluster/distributed/split.h"
#include "exec/binder/calls/server_functions.h"
#include "exec/engines/table_engine.h"
#include "sql/printer.h"

namespace howdah::cluster {
namespace {

constexpr auto part_columns = std::to_array<std::string_view>({"_part", "_partition_id"});

/// Takes what binding needs to know of the shards' tables from this node's, if it is one of them.
void imitate_local_table(const ShardedTable& table, Transaction& transaction, TableSource& source) {
    const TablePtr local = transaction.snapshot().find_table(make_table_name(table.database, table.name, true), "");
    if (!local || !local->format) {
        return;
    }
    if (const ast::ExpressionPtr& sample_by = local->definition.storage.sample_by) {
        source.sample_key = to_sql(*sample_by);
    }
    if (&engine_of(*local) == &join_engine) {
        source.join_key.emplace();  // For its way of filling unmatched rows. It serves any kind of join.
    }
}

/// A column that the table has under that name comes first.
void add_virtual_column(TableSource& source, std::string_view name, const Type& type) {
    if (std::ranges::count(source.columns, name, &NamedType::name) == 0) {
        source.hidden_columns.push_back(source.columns.size());
        source.columns.push_back({std::string(name), type});
    }
}

}  // namespace

void ShardedTable::distribute(BoundQuery& query, QueryContext& context) const {
    split(query, context);
}

void ShardedTable::pair_with(Plan& right, QueryContext& context) const {
    mark_own_tables(right, context);
}

bool ShardedTable::is_virtual(std::string_view column) const {
    return column == shard_number_column || std::ranges::count(part_columns, column) > 0 ||
           binder::server_facts().contains(column);
}

Caller ShardedTable::caller(const Settings& settings) const {
    return {user, settings, fmt::format("table \"{}.{}\" of cluster \"{}\"", database, name, cluster->name)};
}

void read_from_shards(ShardedTablePointer table, Transaction& transaction, TableSource& source) {
    if (transaction.isolation() == Isolation::repeatable_read) {
        throw Error(SqlState::feature_not_supported, "REPEATABLE READ is not supported across shards")
            .with_hint("Read \"{}\" under READ COMMITTED.", source.name);
    }
    add_virtual_column(source, shard_number_column, TypeId::uint32);
    for (const std::string_view column : part_columns) {
        add_virtual_column(source, column, TypeId::string);
    }
    for (const auto& [call, value] : binder::server_facts()) {
        add_virtual_column(source, call, value->type);
    }
    source.parts = [name = source.name]() -> std::vector<PartView> {
        throw Error(SqlState::feature_not_supported, "this needs the rows of \"{}\" here, but they lie on its shards",
                    name)
            .with_hint("Name the table that holds them on this node.");
    };
    // It only has to be there: each shard sees to FINAL.
    source.plan_final = [](const std::vector<PartView>& /*parts*/, bool /*across*/) {
        return std::vector<FinalShare>();
    };
    imitate_local_table(*table, transaction, source);
    source.remote = std::move(table);
}

ShardedTablePointer sharded_table_of(const ScanNode& scan) {
    return std::dynamic_pointer_cast<const ShardedTable>(scan.table->remote);
}

}  // namespace howdah::cluster
