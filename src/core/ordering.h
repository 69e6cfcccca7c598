// The one order of values, for ORDER BY, sorting keys and merges. Strings go by bytes, nested values by element.
#pragma once
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "core/chunk.h"

namespace howdah {

struct SortKey {
    std::size_t column = 0;
    bool descending = false;
    /// Otherwise NaNs and then NULLs come last, in either direction.
    bool nulls_first = false;
};

/// Negative, zero or positive, in ascending order. NULL equals NULL and NaN equals NaN.
/// Requires: both vectors, of any layout, have the same physical shape.
int compare_rows(const Vector& left, std::size_t left_row, const Vector& right, std::size_t right_row);
int compare_rows(const Chunk& left, std::size_t left_row, const Chunk& right, std::size_t right_row,
                 std::span<const SortKey> keys);

/// The positions of the first `limit` rows in sorted order. Stable.
CountedVector<std::uint32_t> sorted_order(const Chunk& chunk, std::span<const SortKey> keys,
                                          std::size_t limit = std::numeric_limits<std::size_t>::max());

/// The places in a sorted order that are wanted.
struct SortWindow {
    std::size_t first = 0;
    std::size_t end = std::numeric_limits<std::size_t>::max();
};

/// As `sorted_order` up to `window.end`, on several threads. The rows before `window.first` are the right ones, and
/// those of equal keys keep their order, but they are not sorted.
CountedVector<std::uint32_t> sorted_order(const Chunk& chunk, std::span<const SortKey> keys, SortWindow window,
                                          std::size_t threads);

/// For each i, clears `equal[i]` unless `left[left_rows[i]]` equals `right[right_rows[i]]`, as `compare_rows` has it.
void keep_equal(const Vector& left, Selection left_rows, const Vector& right, Selection right_rows,
                std::uint8_t* equal);

}  // namespace howdah
