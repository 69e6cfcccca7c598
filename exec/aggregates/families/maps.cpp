// sumMap, minMap and maxMap. Given a Map they are the combinator -Map, and they also take arrays of keys and values.
#include <algorithm>
#include <array>

#include "exec/aggregates/by_key.h"
#include "exec/aggregates/combinators.h"
#include "exec/aggregates/registry.h"
#include "exec/aggregates/row_lists.h"

namespace howdah {
namespace {

struct ArrayRule {
    Type result;
    bool drops_zeros = false;
    /// If set, only these keys are given.
    std::optional<Value::List> keys;
};

/// From arrays of (key, (result, ...)) to a tuple of arrays. A sum of only NULLs counts as zero.
Vector as_parallel_arrays(const Vector& pairs, const ArrayRule& rule) {
    const Vector& keys = pairs.elements().fields()[0];
    const Vector& results = pairs.elements().fields()[1];
    const Value zeros = Vector::defaults(results.type(), 1).value_at(0);
    const auto is_kept = [&](std::uint32_t entry) {
        return !(rule.drops_zeros && results.value_at(entry) == zeros) &&
               (!rule.keys || std::ranges::count(*rule.keys, keys.value_at(entry)) > 0);
    };
    CountedVector<std::uint32_t> kept;
    ListedRows listed{.bounds = {0}};
    for (const Slice slice : std::span(pairs.values<Slice>(), pairs.size())) {
        for (std::uint32_t entry = slice.begin; entry < slice.begin + slice.size; ++entry) {
            if (is_kept(entry)) {
                kept.push_back(entry);
            }
        }
        listed.close_group(kept.size());
    }
    std::vector<Vector> arrays = {listed.as_arrays(rule.result.fields()[0], keys.take(kept))};
    for (const Vector& values : results.fields()) {
        arrays.push_back(listed.as_arrays(rule.result.fields()[arrays.size()], values.take(kept).without_nulls()));
    }
    return Vector::from_fields(rule.result, pairs.size(), std::move(arrays));
}

std::optional<Value::List> wanted_keys(const UnboundCall& call) {
    if (call.constants.empty()) {
        return std::nullopt;
    }
    if (call.constants[0].type().id() != TypeId::array || call.constants[0].is_null(0)) {
        throw Error(SqlState::invalid_parameter_value, "the parameter of {} must be an array of keys, not {}",
                    call.name, call.constants[0].type().name());
    }
    return call.constants[0].value_at(0).as_list();
}

/// `function` of one array's elements, which it may want cast.
Aggregator bind_to_values(std::string_view function, Type& array) {
    const AggregatePointer bound = bind_aggregate(function, {&array.element(), 1}, {}, false, {});
    array = Type::array(bound->parameters[0]);
    return *bound->aggregator;
}

Aggregator bind_over_arrays(const UnboundCall& call, std::span<Type> arrays, std::string_view function) {
    const auto is_usable = [](const Type& type) {
        return type.id() == TypeId::array && !type.is_nullable() && type.element().id() != TypeId::nothing;
    };
    if (arrays.size() < 2 || !std::ranges::all_of(arrays, is_usable)) {
        throw call.wrong_argument("a Map, or an Array of keys and Arrays of values");
    }
    std::vector<SidePart> parts;
    std::vector<Type> results = {arrays[0]};
    for (Type& array : arrays.subspan(1)) {
        parts.push_back({bind_to_values(function, array), {parts.size()}});
        results.push_back(Type::array(parts.back().aggregator.result.nullable(false)));
    }
    const ArrayRule rule{Type::tuple(results), function.starts_with("sum"), wanted_keys(call)};
    return changing_results(over_elements(by_key(side_by_side(parts), arrays[0].element())), rule.result,
                            [rule](const Vector& pairs) { return as_parallel_arrays(pairs, rule); });
}

Aggregator bind_over_keys(UnboundCall& call, std::string_view function) {
    Type& first = call.arguments[0];
    if (call.arguments.size() == 1 && first.id() == TypeId::map && call.constants.empty()) {
        const Type key = first.element().fields()[0];
        Type values = Type::array(first.element().fields()[1]);
        const Aggregator of_values = bind_to_values(function, values);
        first = Type::map(key, values.element());
        return over_map_values(of_values, key);
    }
    if (call.arguments.size() > 1 || first.id() != TypeId::tuple) {
        return bind_over_arrays(call, call.arguments, function);
    }
    std::vector<Type> arrays(first.fields().begin(), first.fields().end());
    const Aggregator over_arrays = bind_over_arrays(call, arrays, function);
    first = Type::tuple(arrays, {first.field_names().begin(), first.field_names().end()});
    return preparing(over_arrays, [](std::span<const Vector> arguments) {
        const Vector tuples = arguments[0].flatten();
        return std::vector(tuples.fields().begin(), tuples.fields().end());
    });
}

}  // namespace

void register_map_aggregates(AggregateRegistry& registry) {
    const auto add = [&](std::string_view function, AggregateEntry entry) {
        entry.bind = [function](UnboundCall& call) { return bind_over_keys(call, function); };
        entry.max_arguments = any_number;
        entry.max_constants = entry.min_constants;
        registry.push_back(std::move(entry));
    };
    add("sum", {.description = {"sumMap",
                                "The sum for each key, in the order of the keys. It takes a Map, or arrays of keys and "
                                "values; with arrays, keys whose sums are zero are left out.",
                                "sumMap([number % 2], [number])", "([0,1],[2,4])"},
                .aliases = {"sumMappedArrays"}});
    add("min",
        {.description = {"minMap", "The least value for each key.", "minMap(map(number % 2, number))", "{0:0,1:1}"},
         .aliases = {"minMappedArrays"}});
    add("max",
        {.description = {"maxMap", "The greatest value for each key.", "maxMap(map(number % 2, number))", "{0:2,1:3}"},
         .aliases = {"maxMappedArrays"}});
    add("sumWithOverflow", {.description = {"sumMapWithOverflow", "As sumMap, in the type of the values.",
                                            "sumMapWithOverflow([1], [100])", "([1],[144])"}});
    add("sum", {.description = {"sumMapFiltered", "As sumMap, for only the keys in the parameter.",
                                "sumMapFiltered([1])([number % 2], [number])", "([1],[4])"},
                .min_constants = 1});
    add("sumWithOverflow",
        {.description = {"sumMapFilteredWithOverflow", "As sumMapFiltered, in the type of the values.",
                         "sumMapFilteredWithOverflow([1])([1, 2], [100, 1])", "([1],[144])"},
         .min_constants = 1});
}

}  // namespace howdah
