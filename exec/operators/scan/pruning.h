// Which rows of a part a scan can skip without reading them.
#pragma once
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "exec/operators/scan/scan_condition.h"
#include "exec/planner/plan.h"

namespace howdah {

struct RowRange {
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// Judges conditions by the statistics and primary indexes of one table's parts.
class Pruner {
public:
    /// All must outlive it. A condition's column ids are positions in `columns`.
    Pruner(const TableSource& table, std::span<const ScanColumn> columns, std::span<const ScanCondition> conditions);

    /// For the rows of one block, or of the whole part.
    Verdict judge(const ScanCondition& condition, const Part& part, std::optional<std::size_t> block) const;

    /// The rows of `range` that may meet all the conditions, as ranges that each lie in one block.
    std::vector<RowRange> candidates(const Part& part, RowRange range) const;

private:
    bool rules_out(const Part& part, std::optional<std::size_t> block) const;
    RowRange search_granules(const Chunk& index, RowRange granules) const;
    Verdict judge_granules(const Chunk& index, std::size_t first, std::size_t end) const;
    void find_granules(const Chunk& index, std::size_t first, std::size_t end, std::vector<RowRange>& found) const;

    std::span<const ScanColumn> columns_;
    std::span<const ScanCondition> conditions_;
    std::span<const std::size_t> primary_key_;
    /// Those on key columns alone. None unless one is on the first, as the index is of little use otherwise.
    std::vector<const ScanCondition*> key_conditions_;
};

/// Whether the parts store this column, as opposed to `_part` and its like.
inline bool is_stored(const ScanColumn& column) {
    return column.position < ScanColumn::row_address;
}

}  // namespace howdah
