// The functions that give a group's values, one after another.
#include <algorithm>
#include <limits>
#include <numeric>
#include <random>
#include <string>

#include "core/hash.h"
#include "core/ordering.h"
#include "exec/aggregates/combinators.h"
#include "exec/aggregates/key_set.h"
#include "exec/aggregates/object_states.h"
#include "exec/aggregates/registry.h"
#include "exec/aggregates/row_lists.h"
#include "exec/functions/function.h"

namespace howdah {
namespace {

using Positions = CountedVector<std::uint32_t>;

std::uint64_t max_size_of(const UnboundCall& call, std::size_t index = 0) {
    return index < call.constants.size() ? call.integer_constant(index, 1) : std::numeric_limits<std::uint64_t>::max();
}

Aggregator listing_in_order(const RowListOptions& options) {
    Aggregator aggregator = listing_rows(options);
    aggregator.shows_order = true;
    return aggregator;
}

Aggregator bind_group_array(UnboundCall& call) {
    const Type result = Type::array(call.arguments[0]);
    return listing_in_order(
        {.parameters = call.arguments,
         .result = result,
         .finish = [result](const ListedRows& rows) { return rows.as_arrays(result, rows.columns[0]); },
         .max_rows = max_size_of(call)});
}

Aggregator bind_last(UnboundCall& call) {
    const Type result = Type::array(call.arguments[0]);
    const std::uint64_t size = max_size_of(call);
    const auto last_rows = [size](const Chunk& rows) {
        Positions last(size);
        std::iota(last.begin(), last.end(), rows.rows - size);
        return last;
    };
    return listing_in_order(
        {.parameters = call.arguments,
         .result = result,
         .finish = [result](const ListedRows& rows) { return rows.as_arrays(result, rows.columns[0]); },
         .max_rows = size,
         .choose = last_rows});
}

/// Gives the last argument of the rows in which the first is least, in that order.
Aggregator keeping_least(const std::vector<Type>& parameters, std::uint64_t size) {
    const Type result = Type::array(parameters.back());
    return listing_rows(
        {.parameters = parameters,
         .result = result,
         .finish =
             [result](const ListedRows& rows) {
                 return rows.as_arrays(result, rows.columns.back().take(rows.sorted(false)));
             },
         .max_rows = size,
         .choose = [size](const Chunk& rows) { return sorted_order(rows, std::array{SortKey{}}, size); }});
}

Aggregator bind_sorted(UnboundCall& call) {
    return keeping_least(call.arguments, max_size_of(call));
}

/// Each row draws a lot, and the least lots win. With a seed, the lots follow from the rows' values and places.
Aggregator bind_sample(UnboundCall& call) {
    const bool has_seed = call.constants.size() > 1;
    const std::uint64_t seed = has_seed ? call.integer_constant(1, INT64_MIN) : 0;
    return preparing(keeping_least({TypeId::uint64, call.arguments[0]}, max_size_of(call)),
                     [=](std::span<const Vector> values) {
                         thread_local std::mt19937_64 random(std::random_device{}());
                         const std::uint64_t salt = hash_integer(has_seed ? seed : random());
                         Vector lots = Vector::allocate(TypeId::uint64, values[0].size());
                         auto* lot = lots.mutable_values<std::uint64_t>();
                         hash_rows(values, lot);
                         for (std::size_t row = 0; row < lots.size(); ++row) {
                             lot[row] = combine_hashes(hash_integer(salt + row), lot[row]);
                         }
                         return std::vector{lots, values[0]};
                     });
}

/// Of several values for one position, the first stays. A `size` of 0 is as much as the positions need.
Vector placed_in_arrays(const ListedRows& rows, const Vector& filler, std::uint64_t size) {
    constexpr std::uint64_t max_size = (1 << 24) - 1;
    Positions sources;
    ListedRows arrays{.bounds = {0}};
    for (std::size_t group = 0; group < rows.groups(); ++group) {
        const auto positions = rows.values<std::uint64_t>(1, group);
        const std::uint64_t length =
            size != 0 || positions.empty() ? size : std::min(std::ranges::max(positions), max_size) + 1;
        if (length > max_size) {
            throw Error(SqlState::program_limit_exceeded,
                        "groupArrayInsertAt cannot make an array of more than {} elements", max_size);
        }
        sources.resize(sources.size() + length, rows.bounds.back());
        for (std::size_t row = positions.size(); row-- > 0;) {
            if (positions[row] < length) {
                sources[arrays.bounds.back() + positions[row]] = rows.bounds[group] + row;
            }
        }
        arrays.close_group(sources.size());
    }
    return arrays.as_arrays(Type::array(filler.type()),
                            concatenate(filler.type(), std::array{rows.columns[0], filler}).take(sources));
}

Aggregator bind_insert_at(UnboundCall& call) {
    call.take_integer(1, TypeId::uint64, "a position");
    const Type& type = call.arguments[0];
    const Vector filler = call.constants.empty() ? Vector::defaults(type, 1)
                                                 : cast_vector(call.constants[0], type, CastMode::convert, {});
    const std::uint64_t size = call.constants.size() > 1 ? call.integer_constant(1, 0) : 0;
    return listing_rows({.parameters = call.arguments,
                         .result = Type::array(type),
                         .finish = [=](const ListedRows& rows) { return placed_in_arrays(rows, filler, size); }});
}

enum class Moving : std::uint8_t { sum, average };

/// Sums wrap around as the unsigned `Total` does.
template <typename T, typename Total>
Vector moving(const ListedRows& rows, std::uint64_t window, Moving wanted) {
    Vector results = Vector::allocate(rows.columns[0].type(), rows.bounds.back());
    T* next = results.mutable_values<T>();
    CountedVector<Total> totals;
    for (std::size_t group = 0; group < rows.groups(); ++group) {
        const auto values = rows.values<Total>(0, group);
        totals.resize(values.size());
        std::partial_sum(values.begin(), values.end(), totals.begin());
        const auto divisor = static_cast<T>(window == UINT64_MAX ? values.size() : window);
        for (std::size_t row = 0; row < values.size(); ++row) {
            const auto sum = static_cast<T>(totals[row] - (row >= window ? totals[row - window] : 0));
            *next++ = wanted == Moving::average ? sum / divisor : sum;
        }
    }
    return rows.as_arrays(Type::array(results.type()), results);
}

template <Moving wanted>
Aggregator bind_moving(UnboundCall& call) {
    Type& type = call.arguments[0];
    if (!type.is_number()) {
        throw call.wrong_argument("a number");
    }
    auto* compute = moving<double, double>;
    if (type.id() == TypeId::decimal) {
        type = Type::decimal(max_decimal_digits, type.scale());
        compute = moving<Int128, UInt128>;
    } else if (type.is_integer() && wanted == Moving::sum) {
        type = Type::integer(type.is_signed(), sizeof(std::int64_t));
        compute = moving<std::int64_t, std::uint64_t>;
    } else {
        type = TypeId::float64;
    }
    return listing_in_order({.parameters = call.arguments,
                             .result = Type::array(type),
                             .finish = [compute, window = max_size_of(call)](const ListedRows& rows) {
                                 return compute(rows, window, wanted);
                             }});
}

/// A state is nothing before the first array. It is stored as whether there was one, and the keys.
class Intersections final : public ObjectStates<std::optional<KeySet>> {
public:
    explicit Intersections(const Type& array) : array_(array), codec_({array.element()}) {}

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        const Vector arrays = arguments[0].flatten();
        const KeyBatch keys = codec_.encode({&arrays.elements(), 1});
        groups.for_each_row([&](std::uint32_t group, std::size_t row) {
            const Slice slice = arrays.values<Slice>()[row];
            intersect(states_[group], slice.size, [&](std::uint32_t index) { return keys[slice.begin + index]; });
        });
    }

    Vector results(Selection groups) const override {
        ListedRows listed{.bounds = {0}};
        CountedVector<SetKey> keys;
        for (const std::uint32_t group : groups) {
            const State& state = states_[group];
            for (std::uint32_t number = 0; state && number < state->size(); ++number) {
                keys.push_back((*state)[number]);
            }
            listed.close_group(keys.size());
        }
        return listed.as_arrays(array_, codec_.decode(keys)[0]);
    }

private:
    using State = std::optional<KeySet>;

    static void intersect(State& state, std::uint32_t count, const std::function<SetKey(std::uint32_t)>& key_at) {
        KeySet common;
        for (std::uint32_t index = 0; index < count; ++index) {
            if (const SetKey key = key_at(index); !state || state->find(key) != KeySet::not_found) {
                common.insert(key);
            }
        }
        state = std::move(common);
    }

    void merge_one(State& state, const State& other) const override {
        if (other) {
            intersect(state, other->size(), [&keys = *other](std::uint32_t number) { return keys[number]; });
        }
    }

    void write(const State& state, ByteWriter& out) const override {
        out.write_varint(state ? 1 : 0);
        for (std::uint32_t number = 0; state && number < state->size(); ++number) {
            codec_.write((*state)[number], out);
        }
    }

    void read_into(State& state, ByteReader& in) const override {
        if (in.read_varint() != 0) {
            KeySet other;
            while (!in.at_end()) {
                other.insert(codec_.read(in));
            }
            merge_one(state, std::move(other));
        }
    }

    Type array_;
    KeyCodec codec_;
};

Aggregator bind_intersection(UnboundCall& call) {
    if (call.arguments[0].id() != TypeId::array) {
        throw call.wrong_argument("an array");
    }
    return aggregator_of<Intersections>(call.arguments[0], call.arguments[0]);
}

/// Each value but a group's first follows its own separator, if there is a column of them, and otherwise `separator`.
Vector join_strings(const ListedRows& rows, std::string_view separator) {
    VectorBuilder joined(TypeId::string);
    std::string text;
    for (std::size_t group = 0; group < rows.groups(); ++group) {
        text.clear();
        for (std::size_t row = rows.bounds[group]; row < rows.bounds[group + 1]; ++row) {
            if (row > rows.bounds[group]) {
                text += rows.columns.size() > 1 ? rows.columns[1].string_at(row) : separator;
            }
            text += rows.columns[0].string_at(row);
        }
        joined.append_string(text);
    }
    return joined.finish();
}

Aggregator bind_concatenation(UnboundCall& call) {
    const Type type = call.arguments[0].id() == TypeId::bytea ? TypeId::bytea : TypeId::string;
    call.arguments.assign(call.arguments.size(), type);
    const std::string separator(call.constants.empty() ? "" : call.string_constant(0));
    return listing_in_order(
        {.parameters = call.arguments,
         .result = type,
         .finish = [=](const ListedRows& rows) { return join_strings(rows, separator).with_type(type); },
         .max_rows = max_size_of(call, 1)});
}

}  // namespace

void register_group_arrays(AggregateRegistry& registry) {
    registry.push_back(
        {.description = {"groupArray", "The values other than NULL, in order. groupArray(n)(x) keeps the first n.",
                         "groupArray(number)", "[0,1,2,3]"},
         .bind = bind_group_array,
         .max_constants = 1});
    registry.push_back({.description = {"array_agg", "As groupArray, but with PostgreSQL's meaning it keeps NULLs.",
                                        "array_agg(number)", "[0,1,2,3]"},
                        .bind = bind_group_array,
                        .max_constants = 1,
                        .keeps_nulls = KeepsNulls::with_postgres_meaning});
    registry.push_back({.description = {"groupUniqArray", "The distinct values other than NULL, in any order.",
                                        "groupUniqArray(intDiv(number, 4))", "[0]"},
                        .bind = bind_group_array,
                        .max_constants = 1,
                        .is_distinct = true});
    registry.push_back({.description = {"groupConcat",
                                        "The values as one string, in order. A separator may be the second argument, "
                                        "or the first parameter. A second parameter keeps only so many values.",
                                        "groupConcat(number, '-')", "0-1-2-3"},
                        .aliases = {"string_agg", "group_concat"},
                        .bind = bind_concatenation,
                        .max_arguments = 2,
                        .max_constants = 2});
    registry.push_back({.description = {"array_concat_agg", "The elements of all arrays, in order: groupArrayArray.",
                                        "array_concat_agg([number, 9])", "[0,9,1,9,2,9,3,9]"},
                        .stands_for_arrays_of = "groupArray"});
    registry.push_back({.description = {"groupArrayLast", "The last n values, in order, where n is the parameter.",
                                        "groupArrayLast(2)(number)", "[2,3]"},
                        .bind = bind_last,
                        .min_constants = 1,
                        .max_constants = 1});
    registry.push_back({.description = {"groupArraySorted", "The n least values, in order, where n is the parameter.",
                                        "groupArraySorted(2)(9 - number)", "[6,7]"},
                        .bind = bind_sorted,
                        .min_constants = 1,
                        .max_constants = 1});
    registry.push_back({.description = {"groupArraySample",
                                        "A random sample of as many values as the parameter says. A seed may follow.",
                                        "length(groupArraySample(2)(number))", "2"},
                        .bind = bind_sample,
                        .min_constants = 1,
                        .max_constants = 2});
    registry.push_back({.description = {"groupArrayInsertAt",
                                        "An array with each value at the position, from 0, that the second argument "
                                        "gives. The parameters are the value for other positions, and the length.",
                                        "groupArrayInsertAt(9)(number, number * 2)", "[0,9,1,9,2,9,3]"},
                        .bind = bind_insert_at,
                        .min_arguments = 2,
                        .max_arguments = 2,
                        .max_constants = 2});
    registry.push_back({.description = {"groupArrayMovingSum",
                                        "For each row, the sum so far, or of as many rows as the parameter says.",
                                        "groupArrayMovingSum(2)(number)", "[0,1,3,5]"},
                        .bind = bind_moving<Moving::sum>,
                        .max_constants = 1});
    registry.push_back(
        {.description = {"groupArrayMovingAvg",
                         "As groupArrayMovingSum, divided by the parameter or else by the number of rows.",
                         "groupArrayMovingAvg(2)(number)", "[0,0.5,1.5,2.5]"},
         .bind = bind_moving<Moving::average>,
         .max_constants = 1});
    registry.push_back({.description = {"groupArrayIntersect", "The elements that every array has, in any order.",
                                        "groupArrayIntersect([number, 9])", "[9]"},
                        .bind = bind_intersection});
}

}  // namespace howdah
