#pragma once
#include <cstddef>
#include <span>
#include <vector>

#include "storage/part/part.h"

namespace howdah {
class RowMask;

/// Finds the rows of a part in which the first column of the primary key has one value. They lie side by side.
class KeySearch {
public:
    /// Searches the primary index. `key` is one row, not NULL, of the column's physical type, and outlives this.
    KeySearch(const Part& part, std::size_t column, const Vector& key);

    /// The rows of the granules that may hold the key.
    std::size_t rows_to_search() const { return end_ - begin_; }
    /// Adds these columns of the rows that match and are not `deleted` to `pieces`, none of which is empty.
    void read(std::span<const std::size_t> columns, const RowMask& deleted, std::vector<Chunk>& pieces) const;

private:
    /// Of the sorted `keys` from `first` to `last`, the first that is not below the key, and the first above it.
    std::pair<std::size_t, std::size_t> equal_range(const Vector& keys, std::size_t first, std::size_t last) const;

    const Part& part_;
    std::size_t column_;
    const Vector& key_;
    std::size_t begin_ = 0;
    std::size_t end_;
};

}  // namespace howdah
