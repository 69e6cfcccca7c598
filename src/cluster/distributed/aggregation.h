// GROUP BY across shards: each gives partial results, and this node merges them.
#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "cluster/distributed/shard_reader.h"
#include "exec/planner/column_ids.h"

namespace howdah::cluster {

/// Says that of a grouping's rows, only the first `count` in this order are needed. Without an order, any will do.
struct Top {
    std::vector<OrderKey> order;
    std::uint64_t count = 0;
};

/// Whether a sample says that nearly every row is a group of its own, so that grouping on the shards would be in vain.
bool has_unique_keys(const AggregateNode& node, const Fragment& input, QueryContext& context);

/// A plan for this node that gives what `node` gives over the rows of all shards. Requires: `node` is portable.
/// `sharding_key` is as `trusted_key` gives it.
Plan aggregate_on_shards(const AggregateNode& node, Fragment input, const ExpressionPointer& sharding_key,
                         const std::optional<Top>& top, ColumnIds& ids);

}  // namespace howdah::cluster
