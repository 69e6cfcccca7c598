#pragma once
#include <cstddef>
#include <functional>
#include <vector>

#include "storage/merge/merger.h"

namespace howdah {

/// One share of what FINAL reads. Shares have no key in common, so they can be read in any order, on any thread.
struct FinalShare {
    /// Rows [begin, end) of `parts[part]` are final as they lie, but for hidden ones, if there is no `open_merge`.
    std::size_t part = 0;
    std::size_t begin = 0;
    std::size_t end = 0;
    /// Starts the merge of overlapping ranges, which gives these columns.
    std::function<MergedChunks(const std::vector<std::size_t>& columns)> open_merge;
};

/// Divides the reading of `parts`, oldest first, under FINAL. Rows of different partitions meet only if
/// `across_partitions`.
std::vector<FinalShare> plan_final(const PartLayoutPtr& layout, const MergeRulePtr& rule,
                                   const std::vector<PartView>& parts, bool across_partitions);

}  // namespace howdah
