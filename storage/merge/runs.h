// Runs of equal rows. Run i is rows [bounds[i], bounds[i + 1]).
#pragma once
#include <cstdint>
#include <span>

#include "core/ordering.h"

namespace howdah {

/// Requires: at least one row.
CountedVector<std::uint32_t> find_run_bounds(const Chunk& sorted, std::span<const SortKey> keys);

/// For each row, the number of its run, as UInt32.
Vector run_numbers(Selection bounds);

struct RowGroups {
    CountedVector<std::uint32_t> order;   // The rows, sorted stably by all columns.
    CountedVector<std::uint32_t> bounds;  // Of the runs in that order.
};

RowGroups group_equal_rows(const Chunk& rows);

}  // namespace howdah
