#pragma once
#include <cstddef>
#include <vector>

#include "storage/merge/merger.h"

namespace howdah {

/// One share of what FINAL reads. Shares have no key in common, so they can be read in any order, on any thread.
struct FinalShare {
    /// Rows [begin, end) of `parts[part]`.
    struct Rows {
        std::size_t part = 0;
        std::size_t begin = 0;
        std::size_t end = 0;
    };

    std::vector<Rows> rows;  // Oldest first.
    /// If false, the rows are of one part, and final as they lie but for hidden ones.
    bool needs_merge = false;

    std::vector<PartRange> ranges(std::span<const PartView> parts) const;
};

/// Divides the reading of `parts`, oldest first, under FINAL. Rows of different partitions meet only if
/// `across_partitions`.
std::vector<FinalShare> plan_final(const PartLayout& layout, const MergeRule& rule, std::span<const PartView> parts,
                                   bool across_partitions);

}  // namespace howdah
