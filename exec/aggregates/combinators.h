// What every aggregate function has in common, each as one aggregator around another.
#pragma once
#include <functional>
#include <span>
#include <vector>

#include "exec/aggregates/aggregator.h"

namespace howdah {

/// -OrNull: a group that has seen no row gives NULL.
Aggregator null_if_no_rows(const Aggregator& inner);

/// -OrDefault: a group that has seen no row gives its type's default.
Aggregator default_if_no_rows(const Aggregator& inner);

/// At least one is true.
struct RowFilter {
    /// -If: the last argument is not passed on, and rows in which it is zero or NULL are left out.
    bool has_condition = false;
    /// Rows in which any argument is NULL are left out.
    bool skips_nulls = false;
};
Aggregator skipping_rows(const Aggregator& inner, RowFilter filter);

/// -Array: takes arrays, and passes on their elements as rows.
Aggregator over_elements(const Aggregator& inner);

/// -State: gives the serialised states, as values of `type`.
Aggregator giving_states(const Aggregator& inner, const Type& type);

/// -Merge: takes serialised states in place of rows.
Aggregator taking_states(const Aggregator& inner);

using ResultChange = std::function<Vector(const Vector& results)>;
Aggregator changing_results(const Aggregator& inner, const Type& result, const ResultChange& change);

/// The same a result at a time, for functions that have few.
Aggregator changing_values(const Aggregator& inner, const Type& result,
                           const std::function<Value(const Value&)>& change);

/// Passes on other arguments, which are computed row by row from those given.
using ArgumentChange = std::function<std::vector<Vector>(std::span<const Vector> arguments)>;
Aggregator preparing(const Aggregator& inner, const ArgumentChange& change);

struct SidePart {
    Aggregator aggregator;
    /// The positions of the arguments that it gets.
    std::vector<std::size_t> arguments;
};
/// Runs several functions over the same rows, and gives a Tuple of their results.
Aggregator side_by_side(const std::vector<SidePart>& parts);

/// The elements of flat `arrays` as rows, whose groups it puts in the empty `ids`. Throws if a row's sizes differ.
std::vector<Vector> elements_side_by_side(std::span<const Vector> arrays, const Groups& groups,
                                          CountedVector<std::uint32_t>& ids);

}  // namespace howdah
