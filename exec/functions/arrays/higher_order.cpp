// The functions whose lambda is a condition, and the list of all that take a lambda.
#include "exec/functions/arrays/higher_order.h"

#include "exec/functions/arrays/array_search.h"

namespace howdah {
namespace {

/// Dense arrays, and a flag for each element that says whether the condition holds of it.
struct Tested {
    Vector arrays;
    Vector truth;

    const std::uint8_t* flags() const { return truth.values<std::uint8_t>(); }

    /// A number for each row, from its flags.
    template <typename Result, typename Summarize>
    Vector summarize(Summarize summarize) const {
        return map_values<Result, Slice>(
            arrays, [=, all = flags()](Slice slice) { return summarize(std::span(all + slice.begin, slice.size)); });
    }
};

using Flags = std::span<const std::uint8_t>;

/// The first argument holds the conditions, and the last one the elements.
BoundFunction with_condition(const CallSite& call, const Type& result, std::function<Vector(const Tested&)> use) {
    call.require_count(1, 2);
    const Type& condition = array_argument(call, 0).element();
    if (condition.id() != TypeId::nothing && !condition.is_integer()) {
        throw Error(SqlState::datatype_mismatch, "the condition of {} must be a Bool or an integer, not {}",
                    call.name(), condition.name());
    }
    return {.result = result,
            .kernel = [use = std::move(use), name = call.name()](Arguments arguments, std::size_t /*rows*/) {
                const std::vector<Vector> dense = aligned(arguments, name);
                return use({dense.back(), truth_flags(dense.front().elements())});
            }};
}

const Type& tested_type(const CallSite& call) {
    call.require(call.size() == 2 && call.type(1).physical() == Physical::array);
    return call.type(1);
}

BoundFunction bind_filter(const CallSite& call) {
    return with_condition(call, tested_type(call),
                          [](const Tested& tested) { return keep_flagged(tested.arrays, tested.flags()); });
}

std::uint32_t last_index(Flags flags) {
    return flags.rend() - std::find(flags.rbegin(), flags.rend(), 1);
}

Vector indexes_of(const Tested& tested, bool from_end) {
    return from_end ? tested.summarize<std::uint32_t>([](Flags flags) { return last_index(flags); })
                    : tested.summarize<std::uint32_t>([](Flags flags) { return first_flag(flags) + 1; });
}

BindFunction quantifier(bool all) {
    return [all](const CallSite& call) {
        return with_condition(call, predicate_type(), [all](const Tested& tested) {
            return tested.summarize<bool>(
                [all](Flags flags) { return (first_flag(flags, !all) == missing_row) == all; });
        });
    };
}

BoundFunction bind_count(const CallSite& call) {
    return with_condition(call, TypeId::uint32, [](const Tested& tested) {
        return tested.summarize<std::uint32_t>(
            [](Flags flags) { return std::accumulate(flags.begin(), flags.end(), 0U); });
    });
}

BindFunction finding_index(bool from_end) {
    return [from_end](const CallSite& call) {
        return with_condition(call, TypeId::uint32,
                              [from_end](const Tested& tested) { return indexes_of(tested, from_end); });
    };
}

BindFunction finding_element(bool from_end, bool or_null) {
    return [=](const CallSite& call) {
        const Type& element = tested_type(call).element();
        return with_condition(call, or_null ? nullable_if_possible(element) : element, [=](const Tested& tested) {
            const Vector indexes = indexes_of(tested, from_end);
            Positions sources(indexes.size());
            fill_rows(sources.data(), sources.size(),
                      [found = indexes.values<std::uint32_t>(), slices = slices_of(tested.arrays)](std::size_t row) {
                          return found[row] == 0 ? missing_row : slices[row].begin + found[row] - 1;
                      });
            const Vector& elements = tested.arrays.elements();
            return take_or_default(or_null ? elements.with_type(nullable_if_possible(elements.type())) : elements,
                                   sources);
        });
    };
}

Vector fill(const Tested& tested, bool backwards) {
    const std::uint8_t* flags = tested.flags();
    Positions sources(tested.truth.size());
    for (const Slice slice : slices_of(tested.arrays)) {
        std::uint32_t source = 0;
        for (std::uint32_t i = 0; i < slice.size; ++i) {
            const std::uint32_t at = slice.begin + (backwards ? slice.size - 1 - i : i);
            source = i == 0 || flags[at] != 0 ? at : source;
            sources[at] = source;
        }
    }
    return with_elements(tested.arrays, tested.arrays.elements().take(sources));
}

BindFunction filling(bool backwards) {
    return [backwards](const CallSite& call) {
        return with_condition(call, tested_type(call),
                              [backwards](const Tested& tested) { return fill(tested, backwards); });
    };
}

Vector split(const Tested& tested, bool cuts_after) {
    SliceWriter pieces;
    SliceWriter rows;
    std::size_t piece_count = 0;
    for (const Slice slice : slices_of(tested.arrays)) {
        const std::uint32_t end = slice.begin + slice.size;
        for (std::uint32_t next = slice.begin + 1; next <= end; ++next) {
            if (next == end || tested.flags()[cuts_after ? next - 1 : next] != 0) {
                pieces.end_row(next);
                ++piece_count;
            }
        }
        rows.end_row(piece_count);
    }
    return rows.finish(pieces.finish(tested.arrays.elements()));
}

BindFunction splitting(bool cuts_after) {
    return [cuts_after](const CallSite& call) {
        return with_condition(call, Type::array(tested_type(call)),
                              [cuts_after](const Tested& tested) { return split(tested, cuts_after); });
    };
}

/// For the two functions that the binder makes of the lambda itself.
BoundFunction bind_without_lambda(const CallSite& call) {
    call.refuse();
}

}  // namespace

std::optional<LambdaUse> lambda_use(std::string_view function) {
    const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::find(names, function) != names.end();
    };
    LambdaUse use{.container = function.starts_with("map") ? TypeId::map : TypeId::array};
    if (is_one_of({"arrayExists", "arrayAll", "arrayCount", "arrayMin", "arrayMax", "arraySum", "arrayAvg",
                   "arrayProduct", "arrayCumSum", "arrayCumSumNonNegative", "arrayDifference"})) {
        return use;
    }
    if (is_one_of({"arrayMap", "arrayFold", "arrayFirstIndex", "arrayLastIndex", "mapApply", "mapExists", "mapAll"})) {
        use.is_required = true;
        use.folds = function == "arrayFold";
        return use;
    }
    use.reads_elements = true;
    if (is_one_of({"arraySort", "arrayReverseSort", "arrayCompact", "mapSort", "mapReverseSort"})) {
        return use;
    }
    if (is_one_of({"arrayPartialSort", "arrayPartialReverseSort", "mapPartialSort", "mapPartialReverseSort"})) {
        use.leading = 1;
        return use;
    }
    use.is_required = true;
    return is_one_of({"arrayFilter", "arrayFirst", "arrayFirstOrNull", "arrayLast", "arrayLastOrNull", "arrayFill",
                      "arrayReverseFill", "arraySplit", "arrayReverseSplit", "mapFilter"})
               ? std::optional(use)
               : std::nullopt;
}

void register_higher_order_functions(FunctionRegistry& registry) {
    registry.add(
        {.name = "arrayMap",
         .takes = "lambda, array, ...",
         .summary = "The lambda's value for each element. Several arrays, of equal sizes, give it several parameters.",
         .example = {"arrayMap((x, y) -> x + y, [1, 2], [10, 20])", "[11,22]"},
         .bind = bind_without_lambda});
    registry.add({.name = "arrayFold",
                  .takes = "lambda, array, ..., initial",
                  .summary = "Passes a value through the lambda, as its first parameter, once for each element.",
                  .example = {"arrayFold((sum, x) -> sum + x, [1, 2, 3], toUInt64(10))", "16"},
                  .bind = bind_without_lambda});
    registry.add({.name = "arrayFilter",
                  .takes = "lambda, array, ...",
                  .summary = "The elements for which the lambda holds.",
                  .example = {"arrayFilter(x -> x > 1, [1, 2, 3])", "[2,3]"},
                  .bind = bind_filter});
    registry.add({.name = "arrayExists",
                  .takes = "[lambda, ]array, ...",
                  .summary = "Whether the lambda holds for some element.",
                  .example = {"arrayExists(x -> x > 2, [1, 2, 3])", "1"},
                  .bind = quantifier(false)});
    registry.add({.name = "arrayAll",
                  .takes = "[lambda, ]array, ...",
                  .summary = "Whether the lambda holds for every element.",
                  .example = {"arrayAll(x -> x > 2, [1, 2, 3])", "0"},
                  .bind = quantifier(true)});
    registry.add({.name = "arrayCount",
                  .takes = "[lambda, ]array, ...",
                  .summary = "For how many elements the lambda holds.",
                  .example = {"arrayCount(x -> x > 1, [1, 2, 3])", "2"},
                  .bind = bind_count});
    registry.add({.name = "arrayFirst",
                  .takes = "lambda, array, ...",
                  .summary = "The first element for which the lambda holds, or the default.",
                  .example = {"arrayFirst(x -> x > 5, [5, 6, 7])", "6"},
                  .bind = finding_element(false, false)});
    registry.add({.name = "arrayLast",
                  .takes = "lambda, array, ...",
                  .summary = "The last element for which the lambda holds, or the default.",
                  .example = {"arrayLast(x -> x > 5, [5, 6, 7])", "7"},
                  .bind = finding_element(true, false)});
    registry.add({.name = "arrayFirstOrNull",
                  .takes = "lambda, array, ...",
                  .summary = "The first element for which the lambda holds, or NULL.",
                  .example = {"arrayFirstOrNull(x -> x > 7, [5, 6, 7])", "NULL"},
                  .bind = finding_element(false, true)});
    registry.add({.name = "arrayLastOrNull",
                  .takes = "lambda, array, ...",
                  .summary = "The last element for which the lambda holds, or NULL.",
                  .example = {"arrayLastOrNull(x -> x < 7, [5, 6, 7])", "6"},
                  .bind = finding_element(true, true)});
    registry.add({.name = "arrayFirstIndex",
                  .takes = "lambda, array, ...",
                  .summary = "The first position at which the lambda holds, or 0.",
                  .example = {"arrayFirstIndex(x -> x > 5, [5, 6, 7])", "2"},
                  .bind = finding_index(false)});
    registry.add({.name = "arrayLastIndex",
                  .takes = "lambda, array, ...",
                  .summary = "The last position at which the lambda holds, or 0.",
                  .example = {"arrayLastIndex(x -> x > 5, [5, 6, 7])", "3"},
                  .bind = finding_index(true)});
    registry.add({.name = "arrayFill",
                  .takes = "lambda, array, ...",
                  .summary = "Where the lambda does not hold, repeats the element before.",
                  .example = {"arrayFill(x -> x > 0, [1, 0, 2, 0])", "[1,1,2,2]"},
                  .bind = filling(false)});
    registry.add({.name = "arrayReverseFill",
                  .takes = "lambda, array, ...",
                  .summary = "Where the lambda does not hold, repeats the element after.",
                  .example = {"arrayReverseFill(x -> x > 0, [1, 0, 2, 0])", "[1,2,2,0]"},
                  .bind = filling(true)});
    registry.add({.name = "arraySplit",
                  .takes = "lambda, array, ...",
                  .summary = "Cuts the array before each element for which the lambda holds.",
                  .example = {"arraySplit(x -> x = 2, [1, 2, 3])", "[[1],[2,3]]"},
                  .bind = splitting(false)});
    registry.add({.name = "arrayReverseSplit",
                  .takes = "lambda, array, ...",
                  .summary = "Cuts the array after each element for which the lambda holds.",
                  .example = {"arrayReverseSplit(x -> x = 2, [1, 2, 3])", "[[1,2],[3]]"},
                  .bind = splitting(true)});
    registry.add({.name = "mapFilter",
                  .takes = "lambda, map",
                  .summary = "The entries for whose key and value the lambda holds.",
                  .example = {"mapFilter((k, v) -> v > 1, map('a', 1, 'b', 2))", "{'b':2}"},
                  .bind = bind_filter});
    registry.add({.name = "mapExists",
                  .takes = "lambda, map",
                  .summary = "Whether the lambda holds for some key and its value.",
                  .example = {"mapExists((k, v) -> v > 1, map('a', 1, 'b', 2))", "1"},
                  .bind = quantifier(false)});
    registry.add({.name = "mapAll",
                  .takes = "lambda, map",
                  .summary = "Whether the lambda holds for every key and its value.",
                  .example = {"mapAll((k, v) -> v > 1, map('a', 1, 'b', 2))", "0"},
                  .bind = quantifier(true)});
}

}  // namespace howdah
