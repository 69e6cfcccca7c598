#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "exec/aggregates/aggregator.h"

namespace howdah {

/// The rows of some groups, group after group.
struct ListedRows {
    std::vector<Vector> columns;  // Flat.
    /// The rows of group i are [bounds[i], bounds[i + 1]).
    CountedVector<std::uint32_t> bounds;

    std::size_t groups() const { return bounds.size() - 1; }
    /// Each group's run of `elements`, which has a value for each row, as an array.
    Vector as_arrays(const Type& type, const Vector& elements) const;
    /// The rows, ordered within each group by the first column.
    CountedVector<std::uint32_t> sorted(bool descending) const;
};

/// How an aggregator that keeps its rows gets from them to its results.
struct RowListOptions {
    std::vector<Type> parameters;
    Type result;
    std::function<Vector(const ListedRows& rows)> finish;
    /// If false, `finish` gets only the bounds.
    bool needs_values = true;
    /// If true, a row that the group has had before is dropped.
    bool drops_repeats = false;
    /// Only a group's first rows are kept.
    std::uint64_t max_rows = std::numeric_limits<std::uint64_t>::max();
};

/// An aggregator that keeps each group's rows, in order, until results are asked for.
Aggregator listing_rows(const RowListOptions& options);

}  // namespace howdah
