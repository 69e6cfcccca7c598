// Which shard a row belongs to.
#pragma once
#include <cstddef>
#include <cstdint>
#include <vector>

#include "catalog/definitions.h"
#include "cluster/distributed/sharded_table.h"

namespace howdah::cluster {

/// The key of a Distributed table, as an unsigned integer. Throws if it is of another kind.
ExpressionPointer bind_sharding_key(const ast::Expression& key, const TableDefinition& table);

/// The shard that owns `key` modulo the total weight. Shards own consecutive remainders, as many as their weight.
std::size_t shard_of(std::uint64_t key, const Cluster& cluster);
/// For each shard, the rows whose `keys` it owns.
std::vector<CountedVector<std::uint32_t>> rows_by_shard(const Vector& keys, const Cluster& cluster);

/// The sharding key over the columns of a scan, if the settings say that rows lie where it puts them. Else null.
ExpressionPointer trusted_key(const ScanNode& scan, const ShardedTable& table, const Settings& settings);

/// The shards in which rows may pass the scan's conditions, by `_shard_num` and by `trusted_key`. At least one.
std::vector<std::size_t> shards_to_read(const ScanNode& scan, const ShardedTable& table, const Settings& settings);

}  // namespace howdah::cluster
