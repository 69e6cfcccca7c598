// Finding an element by its position, its key or its value.
#include "exec/functions/arrays/array_search.h"

namespace howdah {
namespace {

ArraySearch search_of(const CallSite& call) {
    call.require(call.size() == 2 && call.type(0).physical() == Physical::array);
    return {call.argument(0), call.argument(1), call.settings()};
}

/// Indexes count from 1, or from the end if negative.
Positions offsets_of(const Vector& arrays, const Vector& indexes) {
    if (const std::int64_t index = *indexes.values<std::int64_t>(); indexes.is_constant() && index > 0) {
        Positions same(arrays.size());
        std::ranges::fill(same, std::min<std::int64_t>(index - 1, missing_row));
        return same;
    }
    const Rows<Slice> slices(arrays);
    const Rows<std::int64_t> wanted(indexes);
    const bool is_signed = indexes.type().is_signed();
    Positions offsets(arrays.size());
    fill_rows(offsets.data(), offsets.size(), [=](std::size_t row) {
        const std::uint64_t index = wanted[row];
        return std::min<std::uint64_t>(is_signed && wanted[row] < 0 ? slices[row].size + index : index - 1,
                                       missing_row);
    });
    return offsets;
}

BindFunction element(bool or_null) {
    return [or_null](const CallSite& call) -> BoundFunction {
        const auto result_for = [or_null](const Type& type) {
            return (or_null ? nullable_if_possible(type) : type).low_cardinality(false);
        };
        if (call.type(0).id() == TypeId::map) {
            const Type result = result_for(call.type(0).element().fields()[1]);
            return {.result = result,
                    .kernel = on_pair([result, search = search_of(call)](const Vector& maps, const Vector& keys) {
                        return elements_at(maps, maps.elements().fields()[1].with_type(result),
                                           search.offsets(maps, keys));
                    })};
        }
        call.require(call.size() == 2 && call.type(1).is_integer());
        const Type result = result_for(array_argument(call, 0).element());
        return {.result = result,
                .parameters = {call.type(0), Type::integer(call.type(1).is_signed(), 8)},
                .kernel = on_pair([result](const Vector& arrays, const Vector& indexes) {
                    return elements_at(arrays, arrays.elements().with_type(result), offsets_of(arrays, indexes));
                })};
    };
}

/// A position counts from 1, so that `missing_row` becomes 0.
template <typename Result>
Vector positions_from(const Positions& offsets) {
    return generate<Result>(offsets.size(), [found = offsets.data()](std::size_t row) { return found[row] + 1; });
}

template <typename Result>
BoundFunction bind_search(const CallSite& call) {
    return {.result = std::is_same_v<Result, bool> ? predicate_type() : count_type(),
            .kernel = on_pair([search = search_of(call)](const Vector& arrays, const Vector& needles) {
                return positions_from<Result>(search.offsets(arrays, needles));
            })};
}

BoundFunction bind_not_has(const CallSite& call) {
    return followed_by(bind_search<bool>(call), predicate_type(),
                       [](const Vector& found) { return map_values<bool, std::uint8_t>(found, std::logical_not()); });
}

BoundFunction bind_contains_value(const CallSite& call) {
    call.require(call.size() == 2 && call.type(0).id() == TypeId::map);
    const ArraySearch search({Type::array(call.type(0).element().fields()[1])}, call.argument(1), call.settings());
    return {.result = predicate_type(),
            .kernel = on_pair([search](const Vector& maps, const Vector& needles) {
                return positions_from<bool>(search.offsets(with_elements(maps, maps.elements().fields()[1]), needles));
            })};
}

BoundFunction bind_count_equal(const CallSite& call) {
    return {.result = count_type(),
            .kernel = on_pair([search = search_of(call)](const Vector& arrays, const Vector& needles) {
                const Vector dense = without_gaps(arrays);
                const Vector same = search.matches(dense, needles);
                return map_values<std::uint64_t, Slice>(dense, [flags = same.values<std::uint8_t>()](Slice slice) {
                    return std::accumulate(flags + slice.begin, flags + slice.begin + slice.size, 0U);
                });
            })};
}

BoundFunction bind_remove(const CallSite& call) {
    return {.result = array_argument(call, 0),
            .kernel = on_pair([search = search_of(call)](const Vector& arrays, const Vector& needles) {
                const Vector dense = without_gaps(arrays);
                const Vector differs =
                    map_values<bool, std::uint8_t>(search.matches(dense, needles), std::logical_not());
                return keep_flagged(dense, differs.values<std::uint8_t>());
            })};
}

BoundFunction bind_transform(const CallSite& call) {
    call.require_count(3, 4);
    const Type& from = array_argument(call, 1);
    const Type& to = array_argument(call, 2).element();
    const Type& fallback = call.type(call.size() == 4 ? 3 : 0);
    const Type result = call.common_type_of(std::array{to, fallback});
    const FunctionPointer cast_fallback = bind_cast(fallback, result, CastMode::convert, call.settings());

    // The names of an Enum's values, and dates, are written as strings.
    const Type& subject = call.type(0);
    const bool reads_text = from.element().is_string() && !subject.is_string() && subject.id() != TypeId::nothing;
    Argument sources{reads_text ? Type::array(subject.nullable(from.element().is_nullable())) : from};
    if (call.is_constant(1)) {
        sources.constant = cast_vector(*call.argument(1).constant, sources.type, CastMode::convert, call.settings());
    }
    const auto kernel = [cast_fallback, search = ArraySearch(sources, {subject}, call.settings())](Arguments arguments,
                                                                                                   std::size_t rows) {
        const Rows<Slice> keys(arguments[1]);
        const Rows<Slice> values(arguments[2]);
        for (std::size_t row = 0; row < (arguments[1].is_constant() && arguments[2].is_constant() ? 1 : rows); ++row) {
            if (keys[row].size != values[row].size && keys[row].size > 0) {
                throw Error(SqlState::array_subscript_error,
                            "the arrays of transform must have equal sizes, but have {} and {} elements",
                            keys[row].size, values[row].size);
            }
        }
        Vector otherwise = call_function(*cast_fallback, arguments.subspan(arguments.size() == 4 ? 3 : 0, 1), rows);
        Positions offsets = search.offsets(arguments[1], arguments[0]);
        const Vector is_found = positions_from<bool>(offsets);
        if (arguments[2].elements().size() == 0) {
            return otherwise;
        }
        for (std::size_t row = 0; row < rows; ++row) {
            offsets[row] = offsets[row] == missing_row ? 0 : values[row].begin + offsets[row];
        }
        return choose(is_found, arguments[2].elements().take(offsets), otherwise);
    };
    return {.result = result,
            .parameters = {subject, sources.type, Type::array(result)},
            .kernel = kernel,
            .may_throw = true};
}

}  // namespace

void register_array_search_functions(FunctionRegistry& registry) {
    registry.add({.name = "arrayElement",
                  .takes = "array or map, index or key",
                  .summary = "`a[i]`, counted from 1, or from the end if negative. What is missing gives the default.",
                  .example = {"arrayElement([5, 6], -1)", "6"},
                  .bind = element(false)});
    registry.add({.name = "arrayElementOrNull",
                  .takes = "array or map, index or key",
                  .summary = "As arrayElement, but what is missing gives NULL.",
                  .example = {"arrayElementOrNull([5, 6], 3)", "NULL"},
                  .bind = element(true)});
    registry.add({.name = "has",
                  .aliases = {"mapContains", "mapContainsKey"},
                  .takes = "array or map, value",
                  .summary = "Whether it has the element, or the key. NULL is found too.",
                  .example = {"has([1, NULL], NULL)", "1"},
                  .bind = bind_search<bool>,
                  .handles_nulls = true});
    registry.add({.name = "notHas",
                  .takes = "array or map, value",
                  .summary = "Whether it lacks the element, or the key.",
                  .example = {"notHas([1, 2], 3)", "1"},
                  .bind = bind_not_has,
                  .handles_nulls = true});
    registry.add({.name = "mapContainsValue",
                  .takes = "map, value",
                  .summary = "Whether some key has this value.",
                  .example = {"mapContainsValue(map('a', 1), 1)", "1"},
                  .bind = bind_contains_value,
                  .handles_nulls = true});
    registry.add({.name = "indexOf",
                  .aliases = {"indexOfAssumeSorted"},
                  .takes = "array, value",
                  .summary = "The position of the first such element, or 0.",
                  .example = {"indexOf([5, 6], 6)", "2"},
                  .bind = bind_search<std::uint64_t>,
                  .handles_nulls = true});
    registry.add({.name = "countEqual",
                  .takes = "array, value",
                  .summary = "How many elements equal the value.",
                  .example = {"countEqual([1, NULL, NULL], NULL)", "2"},
                  .bind = bind_count_equal,
                  .handles_nulls = true});
    registry.add({.name = "arrayRemove",

                  .takes = "array, value",
                  .summary = "The elements that differ from the value.",
                  .example = {"arrayRemove([1, 2, 1], 1)", "[2]"},
                  .bind = passing_null_arrays(bind_remove),
                  .handles_nulls = true});
    registry.add(
        {.name = "transform",
         .takes = "value, from, to[, default]",
         .summary = "The element of `to` at the value's position in `from`, or else the default, or else the value.",
         .example = {"transform(2, [1, 2], ['one', 'two'], 'many')", "two"},
         .bind = bind_transform,
         .handles_nulls = true});
}

}  // namespace howdah
