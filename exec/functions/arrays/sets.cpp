// Arrays as sets: what depends only on which elements are equal.
#include "core/ordering.h"
#include "exec/functions/arrays/array_search.h"
#include "exec/functions/arrays/keyed_arrays.h"

namespace howdah {
namespace {

/// Casts every argument to the one type of array that holds them all.
BoundFunction over_common_arrays(const CallSite& call, const Type& result, Kernel kernel) {
    for (std::size_t i = 0; i < call.size(); ++i) {
        array_argument(call, i);
    }
    return {.result = result,
            .parameters = std::vector(call.size(), call.common_type_of(call.types())),
            .kernel = std::move(kernel)};
}

enum class Numbering : std::uint8_t { occurrence, value };

/// Within each of `scopes`, which occurrence of its value each row of `columns` is, or which distinct value it has.
Vector number_within(std::span<const Slice> scopes, std::vector<Vector> columns, Numbering numbering) {
    struct Seen {
        std::uint32_t scope = missing_row;
        std::uint32_t number = 0;
    };
    std::size_t key_count = 0;
    Positions keys = keys_of(std::move(columns), key_count);
    CountedVector<Seen> seen(key_count);
    for (std::uint32_t scope = 0; scope < scopes.size(); ++scope) {
        std::uint32_t distinct = 0;
        for (const std::uint32_t i : positions_in(scopes[scope])) {
            Seen& last = seen[keys[i]];
            const bool is_new = last.scope != scope;
            distinct += is_new ? 1 : 0;
            keys[i] =
                numbering == Numbering::value ? (is_new ? distinct : last.number) : (is_new ? 1 : last.number + 1);
            last = {scope, keys[i]};
        }
    }
    const std::size_t count = keys.size();
    return Vector::from_buffer(TypeId::uint32, count, Buffer::adopt(std::move(keys)));
}

template <typename T>
Vector compare_all_pairs(const Vector& dense) {
    Vector is_first = Vector::allocate(TypeId::uint8, dense.elements().size());
    std::uint8_t* __restrict flags = is_first.mutable_values<std::uint8_t>();
    const T* values = dense.elements().values<T>();
    for (const Slice slice : slices_of(dense)) {
        for (const std::uint32_t i : positions_in(slice)) {
            bool is_new = true;
#pragma clang loop vectorize(disable) unroll(disable)
            for (std::uint32_t earlier = slice.begin; earlier < i; ++earlier) {
                is_new &= values[earlier] != values[i];
            }
            flags[i] = is_new ? 1 : 0;
        }
    }
    return is_first;
}

/// A flag for each element of dense arrays: whether it is the first of its value there.
Vector first_occurrences(Arguments dense) {
    constexpr std::uint32_t max_compared_size = 12;  // Up to here, comparing all pairs beats hashing.
    const Type& type = dense[0].elements().type();
    if (dense.size() == 1 && !type.is_nested() && !type.is_float() && dense[0].elements().nulls() == nullptr &&
        std::ranges::all_of(slices_of(dense[0]), [](Slice slice) { return slice.size <= max_compared_size; })) {
        return type.physical() == Physical::string
                   ? compare_all_pairs<std::string_view>(dense[0])
                   : visit_width(width_of(type), [&]<typename T>() { return compare_all_pairs<T>(dense[0]); });
    }
    const Vector numbers = number_within(slices_of(dense[0]), elements_of(dense), Numbering::occurrence);
    return map_values<bool, std::uint32_t>(numbers, [](std::uint32_t number) { return number == 1; });
}

BoundFunction bind_distinct(const CallSite& call) {
    call.require_count(1);
    return {.result = Type::array(array_argument(call, 0).element().bare()),
            .kernel = on_first([](const Vector& arrays) {
                const Vector dense = without_gaps(arrays);
                const Vector kept = map_pairs<bool, std::uint8_t>(first_occurrences({&dense, 1}),
                                                                  null_flags(dense.elements()), std::greater());
                return keep_flagged(dense, kept.values<std::uint8_t>());
            })};
}

BoundFunction bind_uniq(const CallSite& call) {
    for (std::size_t i = 0; i < std::max<std::size_t>(call.size(), 1); ++i) {
        array_argument(call, i);
    }
    const auto count = [](Arguments arguments, std::size_t /*rows*/) {
        const std::vector<Vector> dense = aligned(arguments, "arrayUniq");
        const Vector firsts = first_occurrences(dense);
        return map_values<std::uint32_t, Slice>(dense[0], [flags = firsts.values<std::uint8_t>()](Slice slice) {
            return std::accumulate(flags + slice.begin, flags + slice.begin + slice.size, 0U);
        });
    };
    return {.result = TypeId::uint32, .kernel = count, .may_throw = call.size() > 1};
}

/// How deep to look into each array, and at which depth the numbers start again.
struct Depths {
    std::vector<std::pair<std::size_t, std::size_t>> arrays;  // The position of the argument, and its depth.
    std::size_t deepest = 1;
    std::size_t restart = 1;
};

Depths depths_of(const CallSite& call, bool is_ranked) {
    Depths depths;
    for (std::size_t i = 0; i < call.size(); ++i) {
        std::size_t levels = 0;
        for (const Type* type = &call.type(i); type->id() == TypeId::array; type = &type->element()) {
            ++levels;
        }
        if (levels > 0) {
            depths.arrays.emplace_back(i, is_ranked ? levels : 1);
            continue;
        }
        call.require(is_ranked && call.constant_integer(i) > 0);
        const std::size_t depth = call.constant_integer(i);
        call.require(i == 0 || (call.type(i - 1).id() == TypeId::array && depth <= depths.arrays.back().second));
        (i == 0 ? depths.restart : depths.arrays.back().second) = depth;
    }
    call.require(!depths.arrays.empty());
    depths.deepest = std::ranges::max(depths.arrays | std::views::values);
    call.require(depths.restart <= depths.deepest);
    return depths;
}

Vector enumerate(Arguments arguments, const Depths& depths, Numbering numbering) {
    std::vector<Vector> columns;
    columns.reserve(depths.arrays.size());
    for (const auto& [position, depth] : depths.arrays) {
        columns.push_back(arguments[position]);
    }
    std::vector<Vector> levels;
    CountedVector<Slice> scopes;
    for (std::size_t level = 1; level <= depths.deepest; ++level) {
        std::vector<Vector> open;
        for (std::size_t i = 0; i < columns.size(); ++i) {
            if (depths.arrays[i].second >= level) {
                open.push_back(columns[i]);
            }
        }
        open = aligned(open, "a function that numbers elements");
        const Vector& dense = levels.emplace_back(open[0]);
        for (std::size_t i = 0, next = 0; i < columns.size(); ++i) {
            columns[i] =
                depths.arrays[i].second >= level ? open[next++].elements() : for_each_element(columns[i], dense);
        }
        scopes = level <= depths.restart ? CountedVector<Slice>(slices_of(dense).begin(), slices_of(dense).end())
                                         : slices_below(scopes, dense);
    }
    Vector result = number_within(scopes, columns, numbering);
    for (; !levels.empty(); levels.pop_back()) {
        result = with_elements(levels.back(), result);
    }
    return result;
}

BindFunction enumerating(Numbering numbering, bool is_ranked) {
    return [=](const CallSite& call) -> BoundFunction {
        const Depths depths = depths_of(call, is_ranked);
        Type result = TypeId::uint32;
        for (std::size_t level = 0; level < depths.deepest; ++level) {
            result = Type::array(result);
        }
        return {.result = result,
                .kernel = [=](Arguments arguments,
                              std::size_t /*rows*/) { return enumerate(arguments, depths, numbering); },
                .may_throw = depths.arrays.size() > 1};
    };
}

Vector compact(Arguments arguments, std::size_t /*rows*/) {
    const std::vector<Vector> dense = aligned(arguments, "arrayCompact");
    const Vector& keys = dense[0].elements();
    const Positions all = all_positions(keys.size());
    CountedVector<std::uint8_t> flags(keys.size() + 1, 1);
    if (!all.empty()) {
        keep_equal(keys, Selection(all).first(all.size() - 1), keys, Selection(all).subspan(1), flags.data() + 1);
    }
    for (std::uint8_t& flag : flags) {
        flag ^= 1;
    }
    for (const Slice slice : slices_of(dense[0])) {
        flags[slice.begin] = 1;
    }
    return keep_flagged(dense.back(), flags.data());
}

BoundFunction bind_compact(const CallSite& call) {
    call.require_count(1, 2);
    return {.result = array_argument(call, call.size() - 1), .kernel = compact};
}

/// Whether any, or all, of the second arrays' elements are in the first.
Vector has_several(const Vector& haystacks, const Vector& needles, bool all) {
    if (haystacks.is_constant() && !haystacks.elements().type().is_nested()) {
        const Vector dense = without_gaps(needles);
        const Positions found = ValueIndex(without_gaps(haystacks.repeat(0, 1)).elements()).find(dense.elements());
        const Vector is_found = generate<bool>(found.size(), [&](std::size_t i) { return found[i] != missing_row; });
        return map_values<bool, Slice>(dense, [all, flags = is_found.values<std::uint8_t>()](Slice slice) {
            return (first_flag({flags + slice.begin, slice.size}, !all) == missing_row) == all;
        });
    }
    const KeyedArrays keyed(std::array{haystacks, needles});
    Positions marks = keyed.fresh_marks();
    return generate<bool>(needles.size(), [&](std::uint32_t row) {
        for (const std::uint32_t key : keyed.keys(0, row)) {
            marks[key] = row;
        }
        return std::ranges::any_of(keyed.keys(1, row), [&](std::uint32_t key) { return (marks[key] == row) != all; }) !=
               all;
    });
}

Vector has_any(const Vector& left, const Vector& right) {
    return right.is_constant() ? has_several(right, left, false) : has_several(left, right, false);
}

Vector has_all(const Vector& left, const Vector& right) {
    return has_several(left, right, true);
}

Vector has_run(const Vector& left, const Vector& right) {
    const KeyedArrays keyed(std::array{left, right});
    return generate<bool>(left.size(), [&](std::size_t row) {
        return keyed.keys(1, row).empty() || !std::ranges::search(keyed.keys(0, row), keyed.keys(1, row)).empty();
    });
}

BindFunction testing_pair(Vector (*test)(const Vector&, const Vector&)) {
    return [test](const CallSite& call) {
        call.require_count(2);
        return over_common_arrays(call, predicate_type(), on_pair(test));
    };
}

Vector except(const Vector& left, const Vector& right) {
    const KeyedArrays keyed(std::array{left, right});
    Positions marks = keyed.fresh_marks();
    ArrayWriter writer;
    for (std::uint32_t row = 0; row < left.size(); ++row) {
        for (const std::uint32_t key : keyed.keys(1, row)) {
            marks[key] = row;
        }
        for (const std::uint32_t i : positions_in(keyed.slice(0, row))) {
            if (marks[keyed.key(i)] != row) {
                writer.pick(i);
            }
        }
        writer.end_row();
    }
    return writer.finish(keyed.elements());
}

BoundFunction bind_except(const CallSite& call) {
    call.require_count(2);
    return followed_by_cast(over_common_arrays(call, call.common_type_of(call.types()), on_pair(except)), call.type(0),
                            call.settings());
}

enum class Membership : std::uint8_t { in_all, in_any, not_in_all };

/// The first occurrence of each value that is in the wanted number of a row's arrays.
Vector combine(Arguments arguments, Membership wanted) {
    const KeyedArrays keyed(arguments);
    Positions marks = keyed.fresh_marks();
    Positions streaks(marks.size());  // How many arrays, from the first on, all have the value.
    Positions firsts;
    ArrayWriter writer;
    for (std::uint32_t row = 0; row < arguments[0].size(); ++row) {
        firsts.clear();
        for (std::uint32_t column = 0; column < arguments.size(); ++column) {
            for (const std::uint32_t i : positions_in(keyed.slice(column, row))) {
                const std::uint32_t key = keyed.key(i);
                if (std::exchange(marks[key], row) != row) {
                    firsts.push_back(i);
                    streaks[key] = 0;
                }
                streaks[key] += streaks[key] == column ? 1 : 0;
            }
        }
        for (const std::uint32_t i : firsts) {
            if (wanted == Membership::in_any ||
                (streaks[keyed.key(i)] == arguments.size()) == (wanted == Membership::in_all)) {
                writer.pick(i);
            }
        }
        writer.end_row();
    }
    return writer.finish(keyed.elements());
}

BindFunction combining(Membership wanted) {
    return [wanted](const CallSite& call) {
        call.require(call.size() > 0);
        return over_common_arrays(
            call, call.common_type_of(call.types()),
            [wanted](Arguments arguments, std::size_t /*rows*/) { return combine(arguments, wanted); });
    };
}

/// A value that is in all arrays fits the narrowest of their types.
BoundFunction bind_intersect(const CallSite& call) {
    const BoundFunction function = combining(Membership::in_all)(call);
    Type element = function.result.element();
    for (const Type& array : call.types()) {
        const Type& own = array.element();
        const bool is_nullable = element.is_nullable() && own.is_nullable();
        if (own.id() == TypeId::nothing && !own.is_nullable()) {
            return always(array, Value::list({}));
        }
        if (own.is_integer() && element.is_integer() && own.id() != element.id()) {
            element = Type::integer(own.is_signed() && element.is_signed(), std::min(width_of(own), width_of(element)));
        }
        element = element.nullable(is_nullable);
    }
    return followed_by_cast(function, Type::array(element), call.settings());
}

BoundFunction bind_jaccard(const CallSite& call) {
    call.require_count(2);
    BoundFunction function = over_common_arrays(call, TypeId::float64, [](Arguments arguments, std::size_t rows) {
        const Vector both = combine(arguments, Membership::in_all);
        const Vector either = combine(arguments, Membership::in_any);
        return generate<double>(rows, [&](std::size_t row) {
            if (slices_of(either)[row].size == 0) {
                throw Error(SqlState::invalid_parameter_value, "arrayJaccardIndex cannot compare two empty arrays");
            }
            return static_cast<double>(slices_of(both)[row].size) / slices_of(either)[row].size;
        });
    });
    function.may_throw = true;
    return function;
}

}  // namespace

void register_array_set_functions(FunctionRegistry& registry) {
    registry.add({.name = "hasAny",
                  .takes = "array, array",
                  .summary = "Whether the first has any element of the second.",
                  .example = {"hasAny([1, 2], [2, 3])", "1"},
                  .bind = testing_pair(has_any)});
    registry.add({.name = "hasAll",
                  .takes = "array, array",
                  .summary = "Whether the first has every element of the second.",
                  .example = {"hasAll([1, 2], [2, 3])", "0"},
                  .bind = testing_pair(has_all)});
    registry.add({.name = "hasSubstr",
                  .takes = "array, array",
                  .summary = "Whether the second is a run of neighbours in the first.",
                  .example = {"hasSubstr([1, 2, 3], [2, 3])", "1"},
                  .bind = testing_pair(has_run)});
    registry.add({.name = "arrayDistinct",
                  .takes = "array",
                  .summary = "The first of each value, without NULL.",
                  .example = {"arrayDistinct([2, 1, 2])", "[2,1]"},
                  .bind = bind_distinct});
    registry.add({.name = "arrayUniq",
                  .takes = "array, ...",
                  .summary = "How many different elements there are; of several arrays, how many different tuples.",
                  .example = {"arrayUniq([2, 1, 2])", "2"},
                  .bind = bind_uniq});
    registry.add({.name = "arrayCompact",
                  .takes = "[lambda, ]array, ...",
                  .summary = "Drops each element that equals the one before it.",
                  .example = {"arrayCompact([1, 1, 2, 1])", "[1,2,1]"},
                  .bind = bind_compact});
    registry.add({.name = "arrayEnumerateUniq",
                  .takes = "array, ...",
                  .summary = "Which occurrence of its value each element is.",
                  .example = {"arrayEnumerateUniq([7, 8, 7])", "[1,1,2]"},
                  .bind = enumerating(Numbering::occurrence, false)});
    registry.add({.name = "arrayEnumerateDense",
                  .takes = "array, ...",
                  .summary = "Numbers the values in the order of their first occurrences.",
                  .example = {"arrayEnumerateDense([7, 8, 7])", "[1,2,1]"},
                  .bind = enumerating(Numbering::value, false)});
    registry.add({.name = "arrayEnumerateUniqRanked",
                  .takes = "[restart depth, ]array[, depth], ...",
                  .summary = "arrayEnumerateUniq for the elements of nested arrays.",
                  .example = {"arrayEnumerateUniqRanked([[7, 8], [7]])", "[[1,1],[2]]"},
                  .bind = enumerating(Numbering::occurrence, true)});
    registry.add({.name = "arrayEnumerateDenseRanked",
                  .takes = "[restart depth, ]array[, depth], ...",
                  .summary = "arrayEnumerateDense for the elements of nested arrays.",
                  .example = {"arrayEnumerateDenseRanked(2, [[7, 8], [8]])", "[[1,2],[1]]"},
                  .bind = enumerating(Numbering::value, true)});
    registry.add({.name = "arrayIntersect",
                  .takes = "array, ...",
                  .summary = "The values that are in all the arrays, each once.",
                  .example = {"arrayIntersect([1, 2, 2], [2, 3])", "[2]"},
                  .bind = bind_intersect});
    registry.add({.name = "arrayUnion",
                  .takes = "array, ...",
                  .summary = "The values that are in any of the arrays, each once.",
                  .example = {"arrayUnion([1, 2], [2, 3])", "[1,2,3]"},
                  .bind = combining(Membership::in_any)});
    registry.add({.name = "arraySymmetricDifference",
                  .takes = "array, ...",
                  .summary = "The values that are in some of the arrays but not all, each once.",
                  .example = {"arraySymmetricDifference([1, 2], [2, 3])", "[1,3]"},
                  .bind = combining(Membership::not_in_all)});
    registry.add({.name = "arrayExcept",
                  .takes = "array, array",
                  .summary = "The elements of the first that are not in the second.",
                  .example = {"arrayExcept([1, 1, 2], [2])", "[1,1]"},
                  .bind = bind_except});
    registry.add({.name = "arrayJaccardIndex",
                  .takes = "array, array",
                  .summary = "The size of the intersection over that of the union.",
                  .example = {"arrayJaccardIndex([1, 2], [2])", "0.5"},
                  .bind = bind_jaccard});
}

}  // namespace howdah
