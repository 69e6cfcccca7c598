// A LIMIT over many groups, without sending them all.
//
// For the groups with the greatest counts, each shard first sends only its own greatest. What it has kept back is at
// most the least count that it has sent, which bounds every group's total from above. If those bounds settle which
// groups can win, a second round completes just those, and often none is needed. Otherwise all groups are sent.
#pragma once
#include <cstdint>

#include "cluster/distributed/shard_reader.h"

namespace howdah::cluster {

// For all, the plan that the Starter is given ends in a grouping with keys. Its rows then hold every partial result
// of the groups that are wanted. Other groups are complete too, or come to less than those.

/// Wants the `count` groups with the greatest sums of `measure`, which is a column of that grouping and never negative.
/// `breaks_ties` says that more decides among equal ones, so that all of those are wanted.
Starter start_with_greatest(ExpressionPointer measure, std::uint64_t count, bool breaks_ties);

/// The same for a plan that gives distinct rows. The measure is the one call of `counting`, whose keys are the first of
/// the plan's. It may be a distinct count: shards may share values, so that lies between their greatest and their sum.
Starter start_by_counting(AggregateNode counting, std::uint64_t count, bool breaks_ties);

/// Wants any `count` groups.
Starter start_with_any(std::uint64_t count);

/// Whether values of a key's type are one group just if they are equal, so that a condition can pick whole groups.
bool is_exact_key(const Type& type);

}  // namespace howdah::cluster
