#pragma once
#include "exec/functions/arrays/elements.h"

namespace howdah {

/// Some columns of arrays, whose elements are numbered so that equal ones, in any row or column, have the same small
/// key. A set of elements is then a table of marks by key, whatever their type. NULL equals NULL.
class KeyedArrays {
public:
    /// Requires: arrays of one type.
    explicit KeyedArrays(Arguments columns);

    /// Those of all columns.
    const Vector& elements() const { return elements_; }
    /// Where one array is in `elements`.
    Slice slice(std::size_t column, std::size_t row) const {
        const Slice own = Rows<Slice>(columns_[column])[row];
        return {starts_[column] + own.begin, own.size};
    }
    std::span<const std::uint32_t> keys(Slice slice) const { return {keys_.data() + slice.begin, slice.size}; }
    std::span<const std::uint32_t> keys(std::size_t column, std::size_t row) const { return keys(slice(column, row)); }
    std::uint32_t key(std::uint32_t element) const { return keys_[element]; }

    /// A mark for each key, none of which is the number of a row.
    Positions fresh_marks() const { return Positions(key_count_, missing_row); }

private:
    std::vector<Vector> columns_;
    std::vector<std::uint32_t> starts_;
    Vector elements_;
    Positions keys_;
    std::size_t key_count_ = 0;
};

/// The key of each row of `columns`, as above. Sets `key_count`, which all keys are less than.
Positions keys_of(std::vector<Vector> columns, std::size_t& key_count);

}  // namespace howdah
