#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "storage/merge/dictionary_union.h"
#include "storage/merge/merge_cursor.h"

namespace howdah {

/// How to get the rows of a merge step for any column: which rows to read of each source, and how they interleave.
struct GatherPlan {
    struct Read {
        std::uint32_t source = 0;
        Selection rows;  // Points into `positions`.
    };

    /// Requires: at least one origin, and each source's rows ascend.
    GatherPlan(std::span<const RowOrigin> origins, std::size_t sources);
    GatherPlan(GatherPlan&&) = default;

    CountedVector<std::uint32_t> positions;
    std::vector<Read> reads;
    /// For each row of the step, its place among the rows of all reads. Empty if they need no reordering.
    CountedVector<std::uint32_t> order;
};

/// Gathers one column of a merge's sources, step by step.
class ColumnGatherer {
public:
    /// With `keeps_codes`, strings from several dictionaries are given as codes into the union of those.
    /// That pays over many rows only. `ranges` must outlive this.
    ColumnGatherer(const std::vector<PartRange>& ranges, std::size_t column, bool keeps_codes);

    Vector gather(const GatherPlan& plan);

private:
    Vector concatenate_pieces(std::span<const Vector> pieces);

    const std::vector<PartRange>& ranges_;
    std::size_t column_;
    bool keeps_codes_;
    std::vector<std::unique_ptr<ColumnReader>> readers_;  // By source, once it is needed.
    std::optional<DictionaryUnion> union_;
};

}  // namespace howdah
