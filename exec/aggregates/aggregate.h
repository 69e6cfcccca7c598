#pragma once
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings.h"
#include "core/vector.h"

namespace howdah {
struct Aggregator;

/// An aggregate function, chosen for the types of one call.
struct BoundAggregate {
    /// The canonical name with its combinators: `count`, `sum`, `sumIf`, `uniqExact`.
    std::string name;
    Type result;
    /// What the caller casts the arguments to.
    std::vector<Type> parameters;
    std::shared_ptr<const Aggregator> aggregator;
};
using AggregatePointer = std::shared_ptr<const BoundAggregate>;

/// Whether `name` is an aggregate function, with any combinators.
bool is_aggregate_function(std::string_view name);

/// `constants` are the first list in `quantile(0.9)(x)`, one row each. `count(DISTINCT x)` binds as `uniqExact`.
/// `f(p) WITHIN GROUP (ORDER BY x)` binds as `f(p)(x)`, with a last constant 1 if the order is descending.
/// With `postgres_meaning`, no rows give NULL, `array_agg` keeps NULLs, and a sum of 64-bit integers does not wrap.
AggregatePointer bind_aggregate(std::string_view name, std::span<const Type> arguments,
                                std::span<const Vector> constants, bool distinct, const Settings& settings,
                                bool postgres_meaning = false);

/// The -Merge, or the -MergeState, of the function whose states a type holds, with that type's constants.
AggregatePointer bind_merge_of(const Type& states, bool gives_states);

/// `AggregateFunction(name(constants), arguments)`, under the function's canonical name. Throws if there is no such
/// call.
Type aggregate_state_type(std::string_view name, std::span<const Type> arguments, std::span<const Vector> constants);

/// `SimpleAggregateFunction(name, type)`. Throws unless the function's results over parts can be fed to it again.
Type simple_aggregate_type(std::string_view name, const Type& type);

/// Whether values of one AggregateFunction type are, as they are, values of another.
bool states_are_compatible(const Type& from, const Type& to);

/// What the manual and `system.functions` say of an aggregate function.
struct AggregateDescription {
    std::string_view name;
    std::string_view summary;
    /// An expression over `numbers(4)`, and the text of its result.
    std::string_view example;
    std::string_view example_result;
};

/// Ordered by name, without aliases and combinators.
std::vector<AggregateDescription> describe_aggregates();

}  // namespace howdah
