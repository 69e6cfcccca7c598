#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/chunk.h"
#include "exec/expression.h"
#include "exec/operators/key_index.h"

namespace howdah {

/// The side of a join that is held in memory. The rows of each key are listed side by side, so there are no chains.
/// Thread-safe.
class JoinTable {
public:
    /// `keys` has a row for each of `rows`.
    JoinTable(Chunk rows, std::vector<Vector> keys, bool needs_default_row);

    std::size_t rows() const { return rows_; }
    /// One past the last row. If asked for, it holds defaults, for rows of the other side that have no match.
    std::uint32_t default_row() const { return rows_; }
    std::size_t distinct_keys() const { return index_->distinct_keys(); }
    /// If so, a key's number is its row.
    bool has_unique_keys() const { return distinct_keys() == rows_; }

    /// An expression for the number of the key that equals `keys`, or KeyIndex::not_found. Being an expression, it is
    /// computed once for each entry of a dictionary.
    ExpressionPointer key_number(const Expressions& keys) const;
    /// The number of each row's key.
    Selection row_keys() const { return index_->row_keys(); }
    /// How many rows have a key of a lower number.
    std::size_t rows_before(std::uint32_t key) const { return has_unique_keys() ? key : starts_[key]; }
    /// In the order in which they came. Requires: keys are not unique.
    Selection rows_with(std::uint32_t key) const {
        return {rows_by_key_.data() + starts_[key], rows_by_key_.data() + starts_[key + 1]};
    }

    /// Strings come as codes, so what follows works once for each.
    const Vector& column(std::size_t position) const { return columns_[position]; }

private:
    void list_rows_by_key();

    std::size_t rows_;
    std::shared_ptr<const KeyIndex> index_;
    CountedVector<std::uint32_t> starts_;  // By key, in rows_by_key_.
    CountedVector<std::uint32_t> rows_by_key_;
    std::vector<Vector> columns_;
};

}  // namespace howdah
