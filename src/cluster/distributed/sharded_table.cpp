#include "cluster/distributed/sharded_table.h"

#include <algorithm>

#include "cluster/distributed/own_tables.h"
#include "cluster/distributed/split.h"
#include "exec/engines/table_engine.h"
#include "sql/printer.h"

namespace howdah::cluster {
namespace {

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

}  // namespace

void ShardedTable::distribute(BoundQuery& query, QueryContext& context) const {
    split(query, context);
}

void ShardedTable::pair_with(Plan& right, QueryContext& context) const {
    mark_own_tables(right, context);
}

Caller ShardedTable::caller(const Settings& settings) const {
    return {user, settings, fmt::format("table \"{}.{}\" of cluster \"{}\"", database, name, cluster->name)};
}

void read_from_shards(ShardedTablePointer table, Transaction& transaction, TableSource& source) {
    if (transaction.isolation() == Isolation::repeatable_read) {
        throw Error(SqlState::feature_not_supported, "REPEATABLE READ is not supported across shards")
            .with_hint("Read \"{}\" under READ COMMITTED.", source.name);
    }
    if (std::ranges::count(source.columns, shard_number_column, &NamedType::name) == 0) {
        source.hidden_columns.push_back(source.columns.size());
        source.columns.push_back({std::string(shard_number_column), TypeId::uint32});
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
