#pragma once
#include <memory>
#include <string>
#include <string_view>

#include "cluster/distributed/caller.h"
#include "cluster/node.h"
#include "exec/planner/remote_table.h"

namespace howdah::cluster {

/// The virtual column that tells a row's shard, counted from 1.
inline constexpr std::string_view shard_number_column = "_shard_num";

/// A table of one name on each shard of a cluster, as one statement uses it.
struct ShardedTable final : RemoteTable {
    void distribute(BoundQuery& query, QueryContext& context) const override;
    void pair_with(Plan& right, QueryContext& context) const override;
    bool is_virtual(std::string_view column) const override;

    Caller caller(const Settings& settings) const;

    std::shared_ptr<Node> node;
    ClusterPointer cluster;
    std::string database;
    std::string name;
    /// Whose rights apply on the shards.
    std::string user;
    /// The sharding key, whose column ids are positions in the Distributed table. May be null.
    ExpressionPointer key;
};
using ShardedTablePointer = std::shared_ptr<const ShardedTable>;

/// Makes `source`, which has its columns, stand for `table`.
void read_from_shards(ShardedTablePointer table, Transaction& transaction, TableSource& source);

/// Null unless the scan is of such a table.
ShardedTablePointer sharded_table_of(const ScanNode& scan);

}  // namespace howdah::cluster
