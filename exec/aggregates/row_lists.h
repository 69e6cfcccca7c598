#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "core/chunk.h"
#include "exec/aggregates/aggregator.h"

namespace howdah {

/// The rows of some groups, group after group.
struct ListedRows {
    std::vector<Vector> columns;  // Flat.
    /// The rows of group i are [bounds[i], bounds[i + 1]).
    CountedVector<std::uint32_t> bounds;

    std::size_t groups() const { return bounds.size() - 1; }
    /// Ends a group, after which there are `rows` in all. Throws if they are too many.
    void close_group(std::size_t rows);
    /// A group's part of a column of numbers.
    template <typename T>
    std::span<const T> values(std::size_t column, std::size_t group) const {
        return {columns[column].values<T>() + bounds[group], bounds[group + 1] - bounds[group]};
    }
    /// Each group's run of `elements`, which has a value for each row, as an array.
    Vector as_arrays(const Type& type, const Vector& elements) const;
    /// The rows, ordered within each group by one column. Stable.
    CountedVector<std::uint32_t> sorted(bool descending, std::size_t column = 0) const;
    /// The same groups with their rows in that order.
    ListedRows in_order(bool descending = false, std::size_t column = 0) const;
    /// `result(group)` for each group.
    Vector each_group(const Type& type, const std::function<Value(std::size_t group)>& result) const;
};

/// The result of `aggregator` for each group.
Vector run_over(const Aggregator& aggregator, const ListedRows& rows);

/// Cuts `elements` into `count` arrays of one size.
Vector arrays_of_size(const Vector& elements, std::size_t count, std::size_t size);

/// How an aggregator that keeps its rows gets from them to its results.
struct RowListOptions {
    std::vector<Type> parameters;
    Type result;
    std::function<Vector(const ListedRows& rows)> finish;
    /// If false, `finish` gets only the bounds.
    bool needs_values = true;
    /// If true, a row that the group has had before is dropped.
    bool drops_repeats = false;
    /// A group with more rows than this keeps those at the positions that `choose` gives, or without it, its first.
    std::uint64_t max_rows = std::numeric_limits<std::uint64_t>::max();
    std::function<CountedVector<std::uint32_t>(const Chunk& rows)> choose;
};

/// An aggregator that keeps each group's rows, in order, until results are asked for.
Aggregator listing_rows(const RowListOptions& options);

}  // namespace howdah
