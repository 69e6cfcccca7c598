// Making maps and taking them apart. A map is an array of pairs, so the functions that treat it as one are with those
// for arrays.
#include "exec/functions/arrays/array_search.h"
#include "exec/functions/arrays/keyed_arrays.h"
#include "exec/functions/arrays/sorting.h"
#include "exec/functions/conversion/conversion.h"

namespace howdah {
namespace {

constexpr std::size_t keys_field = 0;
constexpr std::size_t values_field = 1;

const Type& field_type(const CallSite& call, std::size_t field) {
    call.require(call.type(0).id() == TypeId::map);
    return call.type(0).element().fields()[field];
}

Vector part_of_maps(const Vector& maps, std::size_t field) {
    return with_elements(maps, maps.elements().fields()[field]);
}

Vector maps_of(const Vector& shape, const Vector& keys, const Vector& values) {
    for (std::size_t i = 0; keys.nulls() != nullptr && i < keys.size(); ++i) {
        if (keys.is_null(i)) {
            throw Error(SqlState::null_value_not_allowed, "the key of a map cannot be NULL");
        }
    }
    return with_elements(shape, tuples_of({keys.without_nulls(), values}, keys.size()));
}

BoundFunction bind_map(const CallSite& call) {
    call.require(call.size() % 2 == 0);
    std::array<std::vector<Type>, 2> given;
    for (std::size_t i = 0; i < call.size(); ++i) {
        given[i % 2].push_back(call.type(i));
    }
    BoundFunction function = {.result = Type::map(element_type_for(call, given[0]), element_type_for(call, given[1]))};
    const Type entry = function.result.element();
    for (std::size_t i = 0; i < call.size(); ++i) {
        function.parameters.push_back(entry.fields()[i % 2]);
    }
    function.kernel = [entry](Arguments arguments, std::size_t rows) {
        std::vector<Vector> entries;
        for (std::size_t i = 0; i < arguments.size(); i += 2) {
            entries.push_back(tuples_of({arguments[i], arguments[i + 1]}, rows));
        }
        return arrays_of(entry, entries, rows);
    };
    return function;
}

BoundFunction bind_from_arrays(const CallSite& call) {
    call.require(call.size() == 2 && call.type(0).physical() == Physical::array &&
                 call.type(1).physical() == Physical::array);
    return {.result = Type::map(call.type(0).element().bare(), call.type(1).element().low_cardinality(false)),
            .kernel =
                [](Arguments arguments, std::size_t /*rows*/) {
                    const std::vector<Vector> dense = aligned(arguments, "mapFromArrays");
                    return maps_of(dense[0], dense[0].elements(), dense[1].elements());
                },
            .may_throw = true};
}

BoundFunction bind_apply(const CallSite& call) {
    const Type& entry = array_argument(call, 0).element();
    if (entry.id() != TypeId::tuple || entry.fields().size() != 2 || entry.is_nullable()) {
        throw Error(SqlState::datatype_mismatch,
                    "the lambda of mapApply must give a tuple of a key and a value, not {}", entry.name());
    }
    return {.result = Type::map(entry.fields()[keys_field], entry.fields()[values_field]),
            .kernel = on_first(std::identity())};
}

BindFunction part(std::size_t field) {
    return [field](const CallSite& call) -> BoundFunction {
        call.require_count(1);
        return {.result = Type::array(field_type(call, field)),
                .kernel = on_first([field](const Vector& maps) { return part_of_maps(maps, field); })};
    };
}

/// With `extracts`, the entries whose field is like the pattern, and else whether there are any.
BindFunction matching(std::size_t field, bool extracts) {
    return [=](const CallSite& call) -> BoundFunction {
        call.require(call.size() == 2 && field_type(call, field).is_string() && call.type(1).is_string());
        const InnerCall like("like", {{field_type(call, field)}, call.argument(1)}, call.settings());
        const auto kernel = [=](const Vector& maps, const Vector& patterns) {
            const Vector dense = without_gaps(maps);
            const Vector truth =
                truth_flags(like({dense.elements().fields()[field], for_each_element(patterns, dense)}));
            const auto* flags = truth.values<std::uint8_t>();
            return extracts ? keep_flagged(dense, flags) : map_values<bool, Slice>(dense, [flags](Slice slice) {
                return first_flag({flags + slice.begin, slice.size}) != missing_row;
            });
        };
        return {.result = extracts ? call.type(0) : predicate_type(),
                .kernel = on_pair(kernel),
                .may_throw = like.may_throw()};
    };
}

Vector update(const Vector& maps, const Vector& changes) {
    const Vector dense = without_gaps(maps);
    const KeyedArrays keyed(std::array{part_of_maps(dense, keys_field), part_of_maps(changes, keys_field)});
    Positions marks = keyed.fresh_marks();
    CountedVector<std::uint8_t> stays(dense.elements().size());
    for (std::uint32_t row = 0; row < dense.size(); ++row) {
        for (const std::uint32_t key : keyed.keys(1, row)) {
            marks[key] = row;
        }
        for (const std::uint32_t i : positions_in(keyed.slice(0, row))) {
            stays[i] = marks[keyed.key(i)] != row ? 1 : 0;
        }
    }
    return joined(std::array{keep_flagged(dense, stays.data()), changes});
}

BoundFunction bind_update(const CallSite& call) {
    const Type result = call.common_type_of(call.types());
    call.require(call.size() == 2 && result.id() == TypeId::map);
    return {.result = result, .parameters = {result, result}, .kernel = on_pair(update)};
}

/// Before there were maps, these functions took tuples of an array of keys and an array of values, and they still do.
Type pair_of_arrays(const Type& key, const Type& value) {
    return Type::tuple({Type::array(key), Type::array(value)});
}

Vector zipped(const Vector& keys, const Vector& values, std::string_view function) {
    const std::vector<Vector> dense = aligned(std::array{keys, values}, function);
    return maps_of(dense[0], dense[0].elements(), dense[1].elements());
}

Vector unzipped(const Vector& maps) {
    return tuples_of({part_of_maps(maps, keys_field), part_of_maps(maps, values_field)}, maps.size());
}

/// One entry for each key, in order, with the sum of its values in the first map and, with `sign`, in the others.
template <typename T>
Vector sum_by_key(Arguments maps, bool subtracts) {
    const Vector all = joined(maps);
    const Positions order = order_within(part_of_maps(all, keys_field), false);
    std::size_t key_count = 0;
    const Positions keys = keys_of({all.elements().fields()[keys_field]}, key_count);
    const Vector& values = all.elements().fields()[values_field];
    ArrayWriter writer;
    CountedVector<T> sums;
    for (std::size_t row = 0; row < all.size(); ++row) {
        const Slice slice = slices_of(all)[row];
        const std::uint32_t end_of_first = slice.begin + Rows<Slice>(maps[0])[row].size;
        for (const std::uint32_t i : positions_in(slice)) {
            if (i == slice.begin || keys[order[i]] != keys[order[i - 1]]) {
                writer.pick(order[i]);
                sums.push_back(0);
            }
            const T value = values.values<T>()[order[i]];
            sums.back() += subtracts && order[i] >= end_of_first ? -value : value;
        }
        writer.end_row();
    }
    const Vector shape = writer.finish(all.elements().fields()[keys_field]);
    return maps_of(shape, shape.elements(),
                   Vector::from_buffer(values.type(), shape.elements().size(), Buffer::adopt(std::move(sums))));
}

/// The types of the keys and of the values of a map or of a pair of arrays.
std::array<Type, 2> entry_types(const CallSite& call, const Type& type) {
    if (type.id() == TypeId::map) {
        return {type.element().fields()[keys_field], type.element().fields()[values_field]};
    }
    call.require(type.id() == TypeId::tuple && type.fields().size() == 2 && type.fields()[0].id() == TypeId::array &&
                 type.fields()[1].id() == TypeId::array);
    return {type.fields()[keys_field].element(), type.fields()[values_field].element()};
}

BindFunction summing(bool subtracts) {
    return [subtracts](const CallSite& call) -> BoundFunction {
        call.require(call.size() >= 2);
        std::vector<Type> sums;
        std::vector<Type> keys;
        for (const Type& type : call.types()) {
            const auto [key, value] = entry_types(call, type);
            call.require(type.id() == call.type(0).id() && value.is_number() && !value.is_nullable());
            keys.push_back(key);
            sums.push_back(sum_type(value));
        }
        const Type key = call.common_type_of(keys);
        const Type sum = call.common_type_of(sums);
        const bool takes_maps = call.type(0).id() == TypeId::map;
        const Type result = takes_maps ? Type::map(key, sum) : pair_of_arrays(key, sum);
        const auto kernel = [=, name = call.name()](Arguments arguments, std::size_t /*rows*/) {
            std::vector<Vector> maps;
            for (const Vector& each : arguments) {
                maps.push_back(takes_maps ? each
                                          : zipped(field_of(each, keys_field), field_of(each, values_field), name));
            }
            const Vector summed = visit_sum(sum, [&]<typename T>() { return sum_by_key<T>(maps, subtracts); });
            return takes_maps ? summed : unzipped(summed);
        };
        return {.result = result, .parameters = std::vector(call.size(), result), .kernel = kernel, .may_throw = true};
    };
}

/// `last_keys` are 128-bit integers, if there are any.
Vector populate(const Vector& maps, Arguments last_keys) {
    const Vector dense = without_gaps(maps);
    const Physical physical = dense.elements().fields()[keys_field].type().physical();
    const Vector wide = convert_numbers(dense.elements().fields()[keys_field], Physical::i128);
    const auto* keys = wide.values<Int128>();
    std::vector<Vector> bounds = {Vector::allocate(wide.type(), dense.size()),
                                  Vector::allocate(wide.type(), dense.size())};
    for (std::size_t row = 0; row < dense.size(); ++row) {
        const std::span own(keys + slices_of(dense)[row].begin, slices_of(dense)[row].size);
        const Int128 last = own.empty()         ? -1
                            : last_keys.empty() ? std::ranges::max(own)
                                                : Rows<Int128>(last_keys[0])[row];
        bounds[0].mutable_values<Int128>()[row] = own.empty() ? 0 : std::ranges::min(own);
        bounds[1].mutable_values<Int128>()[row] = std::min(last, range_of(physical)->max) + 1;
    }
    const Vector series = integer_ranges(bounds, dense.size(), physical);
    Positions sources(series.elements().size(), missing_row);
    for (std::size_t row = 0; row < dense.size(); ++row) {
        const Slice own = slices_of(dense)[row];
        const Slice filled = slices_of(series)[row];
        for (std::uint32_t i = own.begin + own.size; i-- > own.begin;) {
            if (const Int128 offset = keys[i] - bounds[0].values<Int128>()[row]; offset < filled.size) {
                sources[filled.begin + offset] = i;
            }
        }
    }
    return maps_of(series, series.elements(), take_or_default(dense.elements().fields()[values_field], sources));
}

BoundFunction bind_populate(const CallSite& call) {
    const bool takes_map = call.type(0).id() == TypeId::map;
    const std::size_t last = takes_map ? 1 : 2;
    call.require_count(last, last + 1);
    const Type result = takes_map ? call.type(0) : Type::tuple({call.type(0), call.type(1)});
    const auto [key, value] = entry_types(call, result);
    call.require(key.is_integer() && !key.is_nullable() && value.is_number() &&
                 (call.size() == last || call.type(last).is_integer()));
    std::vector<Type> parameters = call.types();
    std::fill(parameters.begin() + last, parameters.end(), type_storing<Int128>());
    const auto kernel = [=](Arguments arguments, std::size_t /*rows*/) {
        const Vector maps = populate(takes_map ? arguments[0] : zipped(arguments[0], arguments[1], "mapPopulateSeries"),
                                     arguments.subspan(last));
        return takes_map ? maps : unzipped(maps);
    };
    return {.result = result, .parameters = parameters, .kernel = kernel, .may_throw = true};
}

}  // namespace

void register_map_functions(FunctionRegistry& registry) {
    registry.add({.name = "map",
                  .takes = "key, value, ...",
                  .summary = "A map of these pairs.",
                  .example = {"map('a', 1)", "{'a':1}"},
                  .bind = bind_map,
                  .handles_nulls = true});
    registry.add({.name = "mapFromArrays",
                  .aliases = {"map_from_arrays"},
                  .takes = "keys, values",
                  .summary = "A map of two arrays of equal sizes.",
                  .example = {"mapFromArrays(['a', 'b'], [1, 2])", "{'a':1,'b':2}"},
                  .bind = bind_from_arrays});
    registry.add({.name = "mapKeys",
                  .takes = "map",
                  .summary = "The keys, as an array.",
                  .example = {"mapKeys(map('a', 1))", "['a']"},
                  .bind = part(keys_field)});
    registry.add({.name = "mapValues",
                  .takes = "map",
                  .summary = "The values, as an array.",
                  .example = {"mapValues(map('a', 1))", "[1]"},
                  .bind = part(values_field)});
    registry.add({.name = "mapApply",
                  .takes = "lambda, map",
                  .summary = "The map of the pairs that the lambda makes of each key and its value.",
                  .example = {"mapApply((k, v) -> (k, v * 2), map('a', 1))", "{'a':2}"},
                  .bind = bind_apply});
    registry.add({.name = "mapUpdate",
                  .takes = "map, map",
                  .summary = "The entries of the second, after those of the first that have other keys.",
                  .example = {"mapUpdate(map('a', 1, 'b', 2), map('a', 3))", "{'b':2,'a':3}"},
                  .bind = bind_update});
    registry.add({.name = "mapContainsKeyLike",
                  .takes = "map, pattern",
                  .summary = "Whether some key is LIKE the pattern.",
                  .example = {"mapContainsKeyLike(map('ab', 1), 'a%')", "1"},
                  .bind = matching(keys_field, false)});
    registry.add({.name = "mapContainsValueLike",
                  .takes = "map, pattern",
                  .summary = "Whether some value is LIKE the pattern.",
                  .example = {"mapContainsValueLike(map(1, 'ab'), 'b%')", "0"},
                  .bind = matching(values_field, false)});
    registry.add({.name = "mapExtractKeyLike",
                  .takes = "map, pattern",
                  .summary = "The entries whose keys are LIKE the pattern.",
                  .example = {"mapExtractKeyLike(map('ab', 1, 'c', 2), 'a%')", "{'ab':1}"},
                  .bind = matching(keys_field, true)});
    registry.add({.name = "mapExtractValueLike",
                  .takes = "map, pattern",
                  .summary = "The entries whose values are LIKE the pattern.",
                  .example = {"mapExtractValueLike(map(1, 'ab', 2, 'c'), 'c')", "{2:'c'}"},
                  .bind = matching(values_field, true)});
    registry.add({.name = "mapAdd",
                  .takes = "map or (keys, values), ...",
                  .summary = "For each key, in order, the sum of its values.",
                  .example = {"mapAdd(map(2, 1, 1, 1), map(2, 5))", "{1:1,2:6}"},
                  .bind = summing(false)});
    registry.add({.name = "mapSubtract",
                  .takes = "map or (keys, values), ...",
                  .summary = "For each key, in order, its value in the first less those in the others.",
                  .example = {"mapSubtract(map(1, -1), map(1, -3))", "{1:2}"},
                  .bind = summing(true)});
    registry.add({.name = "mapPopulateSeries",
                  .takes = "map or keys and values[, last key]",
                  .summary = "Adds the integer keys that are missing between the least and the last, with the value 0.",
                  .example = {"mapPopulateSeries(map(1, 5, 3, 6))", "{1:5,2:0,3:6}"},
                  .bind = bind_populate});
}

}  // namespace howdah
