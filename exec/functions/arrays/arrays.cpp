// Making, reading and rearranging arrays.
#include <cmath>

#include "core/ordering.h"
#include "exec/functions/array_writer.h"
#include "exec/functions/arrays/array_search.h"
#include "exec/functions/arrays/elements.h"
#include "exec/functions/conversion/conversion.h"

namespace howdah {
namespace {

BoundFunction bind_array(const CallSite& call) {
    const Type element = call.common_type_of(call.types());
    return {.result = Type::array(element),
            .parameters = std::vector(call.size(), element),
            .kernel = [element](Arguments arguments, std::size_t rows) { return arrays_of(element, arguments, rows); }};
}

/// Indexes count from 1, or from the end if negative.
Vector elements_at(const Vector& arrays, const Vector& elements, const Vector& indexes) {
    const Rows<Slice> slices(arrays);
    const Rows<std::int64_t> wanted(indexes);
    CountedVector<std::uint32_t> sources(arrays.size());
    fill_rows(sources.data(), sources.size(), [=](std::size_t row) {
        const std::int64_t offset = wanted[row] < 0 ? slices[row].size + wanted[row] : wanted[row] - 1;
        return offset >= 0 && offset < slices[row].size ? slices[row].begin + offset : missing_row;
    });
    return take_or_default(elements, sources);
}

/// The keys of maps; arrays stay as they are.
Vector searched_part(const Vector& values) {
    return values.type().id() == TypeId::map ? with_elements(values, values.elements().fields()[0]) : values;
}

ArraySearch search_of(const CallSite& call) {
    const Type& type = call.type(0);
    call.require(call.size() == 2 && type.physical() == Physical::array);
    return {type.id() == TypeId::map ? type.element().fields()[0] : type.element(), call.argument(1), call.settings()};
}

BoundFunction bind_element(const CallSite& call) {
    if (call.type(0).id() == TypeId::map) {
        const auto look_up = [search = search_of(call)](const Vector& maps, const Vector& keys) {
            const Vector indexes = convert_numbers(search.positions(searched_part(maps), keys), Physical::i64);
            return elements_at(maps, maps.elements().fields()[1], indexes);
        };
        return {.result = call.type(0).element().fields()[1], .kernel = on_pair(look_up)};
    }
    call.require(call.size() == 2 && call.type(1).is_integer());
    return {.result = array_argument(call, 0).element(),
            .parameters = {call.type(0), TypeId::int64},
            .kernel = on_pair([](const Vector& arrays, const Vector& indexes) {
                return elements_at(arrays, arrays.elements(), indexes);
            })};
}

template <typename Result>
BoundFunction bind_search(const CallSite& call) {
    return {.result = std::is_same_v<Result, bool> ? predicate_type() : count_type(),
            .kernel = on_pair([search = search_of(call)](const Vector& arrays, const Vector& needles) {
                return map_values<Result, std::uint32_t>(search.positions(searched_part(arrays), needles),
                                                         std::identity());
            })};
}

template <bool All>
BoundFunction bind_has_several(const CallSite& call) {
    call.require_count(2);
    const Type common = call.common_type_of(std::array{array_argument(call, 0), array_argument(call, 1)});
    const auto test = [](const Vector& arrays, const Vector& needles) {
        return generate<bool>(arrays.size(), [&](std::size_t row) {
            const Slice array = Rows<Slice>(arrays)[row];
            const Slice wanted = Rows<Slice>(needles)[row];
            for (std::uint32_t needle = wanted.begin; needle < wanted.begin + wanted.size; ++needle) {
                bool is_found = false;
                for (std::uint32_t i = array.begin; i < array.begin + array.size && !is_found; ++i) {
                    is_found = compare_rows(arrays.elements(), i, needles.elements(), needle) == 0;
                }
                if (is_found != All) {
                    return !All;
                }
            }
            return All;
        });
    };
    return {.result = predicate_type(), .parameters = {common, common}, .kernel = on_pair(test)};
}

BoundFunction bind_range(const CallSite& call) {
    call.require_count(1, 3);
    const Type element = call.common_type_of(call.types()).bare();
    call.require(element.is_integer());
    return {.result = Type::array(element),
            .parameters = std::vector(call.size(), type_storing<Int128>()),
            .kernel = [element](Arguments arguments,
                                std::size_t rows) { return integer_ranges(arguments, rows, element.physical()); },
            .may_throw = true};
}

BoundFunction bind_array_concat(const CallSite& call) {
    const Type result = call.common_type_of(call.types());
    call.require(result.id() == TypeId::array);
    const auto join = [result](Arguments arguments, std::size_t rows) {
        const Vector all = concatenate(result, arguments);
        ArrayWriter writer;
        for (std::size_t row = 0; row < rows; ++row) {
            for (std::size_t i = 0; i < arguments.size(); ++i) {
                writer.pick(all.values<Slice>()[i * rows + row]);
            }
            writer.end_row();
        }
        return writer.finish(all.elements());
    };
    return {.result = result, .parameters = std::vector(call.size(), result), .kernel = join};
}

Vector slice_arrays(Arguments arguments, std::size_t rows) {
    CountedVector<Slice> slices(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        const Slice whole = Rows<Slice>(arguments[0])[row];
        const Int128 offset = Rows<std::int64_t>(arguments[1])[row];
        const Int128 length = arguments.size() > 2 ? Rows<std::int64_t>(arguments[2])[row] : INT64_MAX;
        const Int128 start = offset > 0 ? offset - 1 : whole.size + offset;
        const Int128 begin = std::clamp<Int128>(start, 0, whole.size);
        const Int128 end = std::clamp<Int128>(length < 0 ? whole.size + length : start + length, begin, whole.size);
        slices[row] = {static_cast<std::uint32_t>(whole.begin + begin), static_cast<std::uint32_t>(end - begin)};
    }
    return Vector::from_slices(arguments[0].type(), rows, Buffer::adopt(std::move(slices)), arguments[0].elements());
}

BoundFunction bind_array_slice(const CallSite& call) {
    call.require(call.size() <= 3 && call.type(1).is_integer() && call.type(call.size() - 1).is_integer());
    std::vector<Type> parameters(call.size(), TypeId::int64);
    parameters[0] = array_argument(call, 0);
    return {.result = call.type(0), .parameters = parameters, .kernel = slice_arrays};
}

/// `rearrange` reorders or drops the positions of one array's elements.
BindFunction rearranging(void (*rearrange)(const Vector& elements, Positions& positions)) {
    const auto apply = [rearrange](const Vector& arrays) {
        ArrayWriter writer;
        Positions positions;
        for (std::size_t row = 0; row < arrays.size(); ++row) {
            const Slice slice = Rows<Slice>(arrays)[row];
            positions.resize(slice.size);
            std::iota(positions.begin(), positions.end(), slice.begin);
            rearrange(arrays.elements(), positions);
            for (const std::uint32_t position : positions) {
                writer.pick(position);
            }
            writer.end_row();
        }
        return writer.finish(arrays.elements());
    };
    return [apply](const CallSite& call) -> BoundFunction {
        call.require_count(1);
        return {.result = array_argument(call, 0), .kernel = on_first(apply)};
    };
}

void reverse(const Vector& /*elements*/, Positions& positions) {
    std::ranges::reverse(positions);
}

void sort(const Vector& elements, Positions& positions) {
    std::ranges::stable_sort(positions,
                             [&](auto left, auto right) { return compare_rows(elements, left, elements, right) < 0; });
}

void sort_descending(const Vector& elements, Positions& positions) {
    sort(elements, positions);
    const auto comes_last = [&](std::uint32_t position) {
        return elements.is_null(position) ||
               (elements.type().is_float() && std::isnan(elements.value_at(position).as_real()));
    };
    std::reverse(positions.begin(), std::ranges::find_if(positions, comes_last));
}

void keep_distinct(const Vector& elements, Positions& positions) {
    std::erase_if(positions, [&](std::uint32_t position) { return elements.is_null(position); });
    sort(elements, positions);
    const auto is_same = [&](auto left, auto right) { return compare_rows(elements, left, elements, right) == 0; };
    positions.erase(std::unique(positions.begin(), positions.end(), is_same), positions.end());
    std::ranges::sort(positions);
}

BoundFunction bind_array_distinct(const CallSite& call) {
    BoundFunction function = rearranging(keep_distinct)(call);
    function.result = Type::array(function.result.element().nullable(false));
    function.kernel = [distinct = function.kernel](Arguments arguments, std::size_t rows) {
        const Vector arrays = distinct(arguments, rows);
        return with_elements(arrays, arrays.elements().without_nulls());
    };
    return function;
}

BoundFunction bind_array_sum(const CallSite& call) {
    const Type& element = array_argument(call, 0).element();
    call.require(call.size() == 1 && !element.is_nullable() && (element.is_integer() || element.is_float()));
    const Type result = element.is_float() ? TypeId::float64 : Type::integer(element.is_signed(), 8);
    const auto sum = []<typename T>(const Vector& arrays) {
        const T* values = arrays.elements().values<T>();
        return map_values<T, Slice>(arrays, [=](Slice slice) {
            return std::accumulate(values + slice.begin, values + slice.begin + slice.size, T{});
        });
    };
    return {.result = result,
            .parameters = {Type::array(result)},
            .kernel = on_first([=](const Vector& arrays) {
                return result.is_float() ? sum.operator()<double>(arrays) : sum.operator()<std::uint64_t>(arrays);
            })};
}

}  // namespace

void register_array_functions(FunctionRegistry& registry) {
    register_higher_order_functions(registry);
    registry.add({.name = "array",
                  .takes = "value, ...",
                  .summary = "`[a, b]`: an array of the type that holds all the values.",
                  .example = {"array(1, 300)", "[1,300]"},
                  .bind = bind_array,
                  .handles_nulls = true});
    registry.add({.name = "arrayElement",
                  .takes = "array or map, index or key",
                  .summary = "`a[i]`, counted from 1, or from the end if negative. What is missing gives the default.",
                  .example = {"arrayElement([5, 6], -1)", "6"},
                  .bind = bind_element});
    registry.add({.name = "has",
                  .aliases = {"mapContains"},
                  .takes = "array or map, value",
                  .summary = "Whether it has the element, or the key. NULL is found too.",
                  .example = {"has([1, NULL], NULL)", "1"},
                  .bind = bind_search<bool>,
                  .handles_nulls = true});
    registry.add({.name = "indexOf",
                  .takes = "array, value",
                  .summary = "The position of the first such element, or 0.",
                  .example = {"indexOf([5, 6], 6)", "2"},
                  .bind = bind_search<std::uint64_t>,
                  .handles_nulls = true});
    registry.add({.name = "hasAny",
                  .takes = "array, array",
                  .summary = "Whether the first has any element of the second.",
                  .example = {"hasAny([1, 2], [2, 3])", "1"},
                  .bind = bind_has_several<false>});
    registry.add({.name = "hasAll",
                  .takes = "array, array",
                  .summary = "Whether the first has every element of the second.",
                  .example = {"hasAll([1, 2], [2, 3])", "0"},
                  .bind = bind_has_several<true>});
    registry.add({.name = "range",
                  .takes = "[start, ]end[, step]",
                  .summary = "The integers from the start, or 0, up to but without the end.",
                  .example = {"range(1, 7, 2)", "[1,3,5]"},
                  .bind = bind_range});
    registry.add({.name = "arrayConcat",
                  .takes = "array, ...",
                  .summary = "Joins arrays.",
                  .example = {"arrayConcat([1], [2, 3])", "[1,2,3]"},
                  .bind = bind_array_concat});
    registry.add({.name = "arraySlice",
                  .takes = "array, offset[, length]",
                  .summary = "A part, chosen as substring does.",
                  .example = {"arraySlice([1, 2, 3], 2)", "[2,3]"},
                  .bind = bind_array_slice});
    registry.add({.name = "arrayReverse",
                  .takes = "array",
                  .summary = "The elements in reverse order.",
                  .example = {"arrayReverse([1, 2])", "[2,1]"},
                  .bind = rearranging(reverse)});
    registry.add({.name = "arraySort",
                  .takes = "array",
                  .summary = "The elements in ascending order, with NULL last.",
                  .example = {"arraySort([2, NULL, 1])", "[1,2,NULL]"},
                  .bind = rearranging(sort)});
    registry.add({.name = "arrayReverseSort",
                  .takes = "array",
                  .summary = "The elements in descending order, with NULL last.",
                  .example = {"arrayReverseSort([1, NULL, 2])", "[2,1,NULL]"},
                  .bind = rearranging(sort_descending)});
    registry.add({.name = "arrayDistinct",
                  .takes = "array",
                  .summary = "The first of each value, without NULL.",
                  .example = {"arrayDistinct([2, 1, 2])", "[2,1]"},
                  .bind = bind_array_distinct});
    registry.add({.name = "arraySum",
                  .takes = "array of integers or floats",
                  .summary = "The sum of the elements.",
                  .example = {"arraySum([200, 100])", "300"},
                  .bind = bind_array_sum});
}

}  // namespace howdah
