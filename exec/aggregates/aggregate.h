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
AggregatePointer bind_aggregate(std::string_view name, std::span<const Type> arguments,
                                std::span<const Vector> constants, bool distinct, const Settings& settings);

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
