// Sorting the elements of each array or map.
#include "exec/functions/arrays/sorting.h"

#include <cmath>

#include "core/ordering.h"

namespace howdah {
namespace {

/// Up to this size, counting the lesser keys without a branch beats a sort.
constexpr std::uint32_t max_counted_size = 48;

/// An Int64 for each number, in the wanted order.
Vector integer_keys(const Vector& numbers, bool descending) {
    const std::int64_t flip = descending ? -1 : 0;
    const auto of_float = [flip](double value) {
        const auto bits = std::bit_cast<std::int64_t>(value + 0.0);  // Adding zero turns -0 into 0.
        return std::isnan(value) ? INT64_MAX : (bits < 0 ? bits ^ INT64_MAX : bits) ^ flip;
    };
    switch (const Physical physical = numbers.type().physical()) {
        case Physical::f32: return map_values<std::int64_t, float>(numbers, of_float);
        case Physical::f64: return map_values<std::int64_t, double>(numbers, of_float);
        default:
            return visit_integer(physical, [&]<typename T>() {
                const std::int64_t mask = flip ^ (std::is_same_v<T, std::uint64_t> ? INT64_MIN : 0);
                return map_values<std::int64_t, T>(numbers,
                                                   [mask](T value) { return static_cast<std::int64_t>(value) ^ mask; });
            });
    }
}

/// Each element's place is the number of those that come before it. Four places are counted at once.
void order_by_counting(const std::int64_t* keys, Slice slice, std::uint32_t* order) {
    if (slice.size == 1) {
        order[slice.begin] = slice.begin;
        return;
    }
    using Lanes = std::int64_t __attribute__((vector_size(32)));
    for (std::uint32_t first = 0; first < slice.size; first += 4) {
        Lanes own;
        std::memcpy(&own, keys + slice.begin + first, sizeof(own));
        const Lanes positions = Lanes{0, 1, 2, 3} + std::int64_t{first};
        Lanes places = {};
        for (std::int64_t other = 0; other < slice.size; ++other) {
            const std::int64_t key = keys[slice.begin + other];
            places -= (own > key) | ((own == key) & (positions > other));
        }
        for (std::uint32_t lane = 0; lane < std::min(4U, slice.size - first); ++lane) {
            order[slice.begin + places[lane]] = slice.begin + first + lane;
        }
    }
}

/// For sizes at which one sort of all arrays together has more to do than a sort of each.
void order_strings(const std::string_view* strings, std::span<std::uint32_t> order, bool descending) {
    for (std::size_t i = 1; i < order.size(); ++i) {
        const std::uint32_t moved = order[i];
        std::size_t place = i;
        for (; place > 0 &&
               (descending ? strings[order[place - 1]] < strings[moved] : strings[moved] < strings[order[place - 1]]);
             --place) {
            order[place] = order[place - 1];
        }
        order[place] = moved;
    }
}

BindFunction sorting(TypeId container, bool descending, bool takes_limit = false) {
    return [=](const CallSite& call) -> BoundFunction {
        const std::size_t first = takes_limit ? 1 : 0;
        call.require_count(first + 1, first + 2);
        call.require(call.type(call.size() - 1).id() == container && (!takes_limit || call.type(0).is_integer()));
        return {.result = call.type(call.size() - 1),
                .kernel = [=, name = call.name()](Arguments arguments, std::size_t /*rows*/) {
                    const std::vector<Vector> dense = aligned(arguments.subspan(first), name);
                    const bool by_map_key = container == TypeId::map && dense.size() == 1;
                    const Vector keys =
                        by_map_key ? with_elements(dense[0], dense[0].elements().fields()[0]) : dense[0];
                    return with_elements(keys, dense.back().elements().take(order_within(keys, descending)));
                }};
    };
}

}  // namespace

Positions order_within(const Vector& dense, bool descending) {
    const Vector& elements = dense.elements();
    const Physical physical = elements.type().physical();
    const std::span<const Slice> slices = slices_of(dense);
    const bool is_plain = elements.nulls() == nullptr && !elements.type().is_nested() &&
                          std::ranges::all_of(slices, [](Slice slice) { return slice.size <= max_counted_size; });
    if (elements.size() == 0 || (is_plain && physical == Physical::string)) {
        Positions order = all_positions(elements.size());
        for (const Slice slice : slices) {
            order_strings(elements.values<std::string_view>(), std::span(order).subspan(slice.begin, slice.size),
                          descending);
        }
        return order;
    }
    if (is_plain && width_of(physical) <= sizeof(std::int64_t)) {
        const Vector keys = integer_keys(elements, descending);
        Positions order(elements.size());
        for (const Slice slice : slices) {
            order_by_counting(keys.values<std::int64_t>(), slice, order.data());
        }
        return order;
    }
    const Vector owners = Vector::from_buffer(TypeId::uint32, elements.size(), Buffer::adopt(owners_of(dense)));
    return sorted_order({{owners, elements}, elements.size()}, std::array{SortKey{0}, SortKey{1, descending}});
}

void register_array_sorting_functions(FunctionRegistry& registry) {
    registry.add(
        {.name = "arraySort",
         .takes = "[lambda, ]array, ...",
         .summary = "The elements in ascending order, of themselves or of the lambda's values, with NULL last.",
         .example = {"arraySort([2, NULL, 1])", "[1,2,NULL]"},
         .bind = sorting(TypeId::array, false)});
    registry.add({.name = "arrayReverseSort",
                  .takes = "[lambda, ]array, ...",
                  .summary = "As arraySort, in descending order.",
                  .example = {"arrayReverseSort(x -> -x, [1, 3, 2])", "[1,2,3]"},
                  .bind = sorting(TypeId::array, true)});
    registry.add({.name = "arrayPartialSort",
                  .takes = "[lambda, ]limit, array, ...",
                  .summary = "As arraySort, but promises the order only of that many elements.",
                  .example = {"arrayPartialSort(1, [2, 1])", "[1,2]"},
                  .bind = sorting(TypeId::array, false, true)});
    registry.add({.name = "arrayPartialReverseSort",
                  .takes = "[lambda, ]limit, array, ...",
                  .summary = "As arrayPartialSort, in descending order.",
                  .example = {"arrayPartialReverseSort(1, [1, 2])", "[2,1]"},
                  .bind = sorting(TypeId::array, true, true)});
    registry.add({.name = "mapSort",
                  .takes = "[lambda, ]map",
                  .summary = "The entries in ascending order, of their keys or of the lambda's values.",
                  .example = {"mapSort((k, v) -> v, map('a', 2, 'b', 1))", "{'b':1,'a':2}"},
                  .bind = sorting(TypeId::map, false)});
    registry.add({.name = "mapReverseSort",
                  .takes = "[lambda, ]map",
                  .summary = "As mapSort, in descending order.",
                  .example = {"mapReverseSort(map('a', 1, 'b', 2))", "{'b':2,'a':1}"},
                  .bind = sorting(TypeId::map, true)});
    registry.add({.name = "mapPartialSort",
                  .takes = "[lambda, ]limit, map",
                  .summary = "As mapSort, but promises the order only of that many entries.",
                  .example = {"mapPartialSort(1, map('b', 1, 'a', 2))", "{'a':2,'b':1}"},
                  .bind = sorting(TypeId::map, false, true)});
    registry.add({.name = "mapPartialReverseSort",
                  .takes = "[lambda, ]limit, map",
                  .summary = "As mapPartialSort, in descending order.",
                  .example = {"mapPartialReverseSort(1, map('a', 1, 'b', 2))", "{'b':2,'a':1}"},
                  .bind = sorting(TypeId::map, true, true)});
}

}  // namespace howdah
