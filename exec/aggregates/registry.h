#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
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
    /// Throws unless that constant is an integer from `least` to `most`.
    std::int64_t integer_constant(std::size_t index, std::int64_t least, std::int64_t most = INT64_MAX) const;
    /// Throws unless that constant is a string.
    std::string_view string_constant(std::size_t index) const;
    /// The position of that constant among `words`. Throws if it is none of them.
    std::size_t word_constant(std::size_t index, std::initializer_list<std::string_view> words) const;

    /// Wants the first `count` arguments as Float64. Throws unless they are numbers, dates or times.
    void take_reals(std::size_t count = SIZE_MAX);
    /// Wants that argument as `type`. Throws unless it is an integer, and so can be `what`: "a weight".
    void take_integer(std::size_t index, TypeId type, std::string_view what);
};

inline constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

/// Where NULL is a value like any other.
enum class KeepsNulls : std::uint8_t { never, with_postgres_meaning, always };

struct AggregateEntry {
    AggregateDescription description;
    std::vector<std::string_view> aliases;
    std::function<Aggregator(UnboundCall& call)> bind;

    std::size_t min_arguments = 1;
    std::size_t max_arguments = 1;
    std::size_t min_constants = 0;
    std::size_t max_constants = 0;
    /// If true, no rows give a count of 0 even where other functions give NULL.
    bool is_count = false;
    /// If true, the function always has the -Distinct combinator.
    bool is_distinct = false;
    KeepsNulls keeps_nulls = KeepsNulls::never;
    /// Functions of one family have the same states, whatever their constants. Empty if it stands alone.
    std::string_view family;
    /// If set, the name only stands for that function with -Array.
    const char* stands_for_arrays_of = nullptr;
};
using AggregateRegistry = std::vector<AggregateEntry>;

void register_counts(AggregateRegistry& registry);
void register_distinct_counts(AggregateRegistry& registry);
void register_frequent_values(AggregateRegistry& registry);
void register_sequences(AggregateRegistry& registry);
void register_bitmaps(AggregateRegistry& registry);
void register_series(AggregateRegistry& registry);
void register_drawings(AggregateRegistry& registry);
void register_hypothesis_tests(AggregateRegistry& registry);
void register_sums(AggregateRegistry& registry);
void register_variances(AggregateRegistry& registry);
void register_bit_aggregates(AggregateRegistry& registry);
void register_extremes(AggregateRegistry& registry);
void register_group_arrays(AggregateRegistry& registry);
void register_quantiles(AggregateRegistry& registry);
void register_ordered_sets(AggregateRegistry& registry);
void register_map_aggregates(AggregateRegistry& registry);

/// Keeps a name or a summary that was put together, for as long as the registry.
std::string_view lasting(std::string text);

/// A function for another to be built from. Requires: it takes these types as they are.
Aggregator building_block(std::string_view name, const std::vector<Type>& arguments);

/// Ordered by name.
const AggregateRegistry& aggregate_registry();
/// By name or alias, in any case. Null if there is none.
const AggregateEntry* find_aggregate(std::string_view name);

}  // namespace howdah
