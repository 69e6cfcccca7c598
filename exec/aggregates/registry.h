#pragma once
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "exec/aggregates/aggregate.h"
#include "exec/aggregates/aggregator.h"

namespace howdah {

/// A call as its function sees it: NULLs and combinators are dealt with elsewhere.
struct UnboundCall {
    std::string_view name;
    /// None is Nullable, unless the function keeps NULLs. The function changes those that it wants cast.
    std::vector<Type> arguments;
    std::span<const Vector> constants;
    bool postgres_meaning = false;

    /// Says that the first argument is not what the function takes, such as "a number".
    Error wrong_argument(std::string_view wanted) const;
    /// Throws unless that constant is a number.
    double number_constant(std::size_t index) const;
    /// Throws unless that constant is a number from 0 to 1.
    double level_constant(std::size_t index) const;
};

inline constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

struct AggregateEntry {
    AggregateDescription description;
    std::vector<std::string_view> aliases;
    Aggregator (*bind)(UnboundCall& call) = nullptr;

    std::size_t min_arguments = 1;
    std::size_t max_arguments = 1;
    std::size_t max_constants = 0;
    /// If true, no rows give a count of 0 even where other functions give NULL.
    bool is_count = false;
    /// If true, the function always has the -Distinct combinator.
    bool is_distinct = false;
    /// If true, NULL is a value like any other where the statement has PostgreSQL's meaning.
    bool keeps_nulls = false;
};
using AggregateRegistry = std::vector<AggregateEntry>;

void register_counts(AggregateRegistry& registry);
void register_sums(AggregateRegistry& registry);
void register_variances(AggregateRegistry& registry);
void register_bit_aggregates(AggregateRegistry& registry);
void register_extremes(AggregateRegistry& registry);
void register_group_arrays(AggregateRegistry& registry);
void register_quantiles(AggregateRegistry& registry);
void register_ordered_sets(AggregateRegistry& registry);
void register_map_aggregates(AggregateRegistry& registry);

/// Ordered by name.
const AggregateRegistry& aggregate_registry();
/// By name or alias, in any case. Null if there is none.
const AggregateEntry* find_aggregate(std::string_view name);

}  // namespace howdah
