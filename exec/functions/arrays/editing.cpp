// Cutting, padding and rearranging arrays by position.
#include <random>

#include "exec/functions/arrays/elements.h"

namespace howdah {
namespace {

/// The array, and then an Int64 for each further argument.
std::vector<Type> array_and_integers(const CallSite& call) {
    std::vector<Type> parameters = {array_argument(call, 0)};
    for (std::size_t i = 1; i < call.size(); ++i) {
        call.require(call.type(i).is_integer() || call.type(i).id() == TypeId::nothing);
        parameters.push_back(Type(TypeId::int64).nullable(call.type(i).is_nullable()));
    }
    return parameters;
}

Vector slice_arrays(Arguments arguments, std::size_t rows) {
    const auto number = [&](std::size_t index, std::size_t row, std::int64_t fallback) {
        return index >= arguments.size() || arguments[index].is_null(row) ? fallback
                                                                          : Rows<std::int64_t>(arguments[index])[row];
    };
    const Rows<Slice> wholes(arguments[0]);
    CountedVector<Slice> slices(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        slices[row] = part_of(wholes[row], number(1, row, 1), number(2, row, INT64_MAX));
    }
    return arrays_from(std::move(slices), arguments[0].elements());
}

BoundFunction bind_slice(const CallSite& call) {
    call.require_count(2, 3);
    return {.result = call.type(0), .parameters = array_and_integers(call), .kernel = slice_arrays};
}

BindFunction popping(bool front) {
    return [front](const CallSite& call) -> BoundFunction {
        call.require_count(1);
        return {.result = array_argument(call, 0),
                .kernel = on_first([front](const Vector& arrays) {
                    CountedVector<Slice> slices(arrays.size());
                    fill_rows(slices.data(), slices.size(), [front, wholes = Rows<Slice>(arrays)](std::size_t row) {
                        const Slice whole = wholes[row];
                        return whole.size == 0 ? whole : Slice{whole.begin + (front ? 1 : 0), whole.size - 1};
                    });
                    return arrays_from(std::move(slices), arrays.elements());
                })};
    };
}

/// A part of an array, between copies of a filler.
struct Padded {
    std::uint64_t before = 0;
    Slice kept;
    std::uint64_t after = 0;
};
using Pad = Padded (*)(Slice slice, std::int64_t amount);

std::uint64_t magnitude(std::int64_t amount) {
    return amount < 0 ? 0 - static_cast<std::uint64_t>(amount) : amount;
}

Padded push_back(Slice slice, std::int64_t /*amount*/) {
    return {0, slice, 1};
}

Padded push_front(Slice slice, std::int64_t /*amount*/) {
    return {1, slice, 0};
}

Padded fill_if_empty(Slice slice, std::int64_t /*amount*/) {
    return {0, slice, slice.size == 0 ? 1U : 0U};
}

Padded resize(Slice slice, std::int64_t size) {
    const std::uint32_t kept = std::min<std::uint64_t>(magnitude(size), slice.size);
    return size < 0 ? Padded{magnitude(size) - kept, {slice.begin + slice.size - kept, kept}, 0}
                    : Padded{0, {slice.begin, kept}, magnitude(size) - kept};
}

template <bool Left>
Padded shift(Slice slice, std::int64_t amount) {
    const std::uint32_t lost = std::min<std::uint64_t>(magnitude(amount), slice.size);
    return (amount > 0) == Left ? Padded{0, {slice.begin + lost, slice.size - lost}, lost}
                                : Padded{lost, {slice.begin, slice.size - lost}, 0};
}

template <Pad Plan>
Vector pad_arrays(const Vector& arrays, const Vector& amounts, const Vector& fillers) {
    const Vector dense = without_gaps(arrays);
    const auto plan = [given = slices_of(dense), wanted = Rows<std::int64_t>(amounts)](std::size_t row) {
        return Plan(given[row], wanted[row]);
    };
    CountedVector<Slice> slices(dense.size());
    UInt128 total = 0;
    for (std::size_t row = 0; row < slices.size(); ++row) {
        const Padded padded = plan(row);
        slices[row] = {static_cast<std::uint32_t>(total),
                       static_cast<std::uint32_t>(padded.before + padded.kept.size + padded.after)};
        total += UInt128{padded.before} + padded.kept.size + padded.after;
    }
    check_element_count(total);
    Positions sources(total + 1);
    const std::size_t first_filler = dense.elements().size();
    for (std::size_t row = 0; row < slices.size(); ++row) {
        const Padded padded = plan(row);
        std::uint32_t* out = sources.data() + slices[row].begin;
        fill_run(out, padded.before, first_filler + row, 0);
        fill_run(out + padded.before, padded.kept.size, padded.kept.begin, 1);
        fill_run(out + padded.before + padded.kept.size, padded.after, first_filler + row, 0);
    }
    sources.pop_back();
    return arrays_from(std::move(slices),
                       concatenate(dense.elements().type(), std::array{dense.elements(), fillers}).take(sources));
}

/// The arguments are the array, an amount if it `takes_amount`, and a filler, of which the call needs `least`.
BindFunction padding(decltype(&pad_arrays<resize>) pad, bool takes_amount, std::size_t least, std::size_t most) {
    return passing_null_arrays([=](const CallSite& call) -> BoundFunction {
        call.require_count(least, most);
        const std::size_t filler = takes_amount ? 2 : 1;
        Type element = array_argument(call, 0).element();
        element = call.common_type_of(std::array{element, filler < call.size() ? call.type(filler) : element});
        std::vector<Type> parameters = {Type::array(element).nullable(call.type(0).is_nullable())};
        if (takes_amount) {
            call.require(call.type(1).is_number() && !call.type(1).is_nullable());
            parameters.emplace_back(TypeId::int64);
        }
        parameters.resize(call.size(), element);
        const auto kernel = [=](Arguments arguments, std::size_t rows) {
            return pad(arguments[0], takes_amount ? arguments[1] : Vector::defaults(TypeId::int64, rows),
                       filler < arguments.size() ? arguments[filler] : Vector::defaults(element, rows));
        };
        return {.result = Type::array(element), .parameters = parameters, .kernel = kernel, .may_throw = takes_amount};
    });
}

BindFunction rotating(bool left) {
    const auto rotate = [left](const Vector& arrays, const Vector& amounts) {
        ArrayWriter writer;
        for (std::size_t row = 0; row < arrays.size(); ++row) {
            const Slice slice = Rows<Slice>(arrays)[row];
            const std::int64_t amount = Rows<std::int64_t>(amounts)[row];
            const std::uint32_t steps = slice.size == 0 ? 0 : magnitude(amount) % slice.size;
            const std::uint32_t cut = (amount > 0) == left ? steps : slice.size - steps;
            writer.pick(Slice{slice.begin + cut, slice.size - cut});
            writer.pick(Slice{slice.begin, cut});
            writer.end_row();
        }
        return writer.finish(arrays.elements());
    };
    return [rotate](const CallSite& call) -> BoundFunction {
        call.require_count(2);
        return {.result = call.type(0), .parameters = array_and_integers(call), .kernel = on_pair(rotate)};
    };
}

BoundFunction bind_reverse(const CallSite& call) {
    call.require_count(1);
    return {.result = array_argument(call, 0),
            .kernel = on_first([](const Vector& arrays) {
                const Vector dense = without_gaps(arrays);
                Positions sources(dense.elements().size() + 1);
                for (const Slice slice : slices_of(dense)) {
                    fill_run(sources.data() + slice.begin, slice.size, slice.begin + slice.size - 1, UINT32_MAX);
                }
                return with_elements(dense, dense.elements().take({sources.data(), sources.size() - 1}));
            })};
}

enum class Draw : std::uint8_t { all, some_first, some_only };

/// Moves random elements to the first `limit` places.
Vector shuffle(const Vector& arrays, Draw draw, std::uint64_t limit, std::uint64_t seed) {
    const Vector dense = without_gaps(arrays);
    std::mt19937_64 random(seed);
    Positions sources = all_positions(dense.elements().size());
    CountedVector<Slice> slices(dense.size());
    std::ranges::transform(slices_of(dense), slices.begin(), [&](Slice slice) {
        const std::uint32_t drawn = std::min<std::uint64_t>(limit, slice.size);
        for (std::uint32_t i = 0; i < drawn; ++i) {
            std::swap(sources[slice.begin + i],
                      sources[slice.begin + i + ((UInt128{random()} * (slice.size - i)) >> 64)]);
        }
        return Slice{slice.begin, draw == Draw::some_only ? drawn : slice.size};
    });
    return arrays_from(std::move(slices), dense.elements().take(sources));
}

BindFunction shuffling(Draw draw) {
    return [draw](const CallSite& call) -> BoundFunction {
        call.require_count(draw == Draw::some_only ? 2 : 1, draw == Draw::some_first ? 3 : 2);
        const std::int64_t given = draw != Draw::all && call.size() > 1 ? call.constant_integer(1) : 0;
        call.require(given >= 0 || draw != Draw::some_only);
        const std::uint64_t limit = given == 0 && draw != Draw::some_only ? UINT64_MAX : given;
        const std::size_t seed_at = draw == Draw::all ? 1 : 2;
        const auto seed = seed_at < call.size() ? std::optional(call.constant_integer(seed_at)) : std::nullopt;
        return {.result = array_argument(call, 0),
                .kernel = on_first([=](const Vector& arrays) {
                    return shuffle(arrays, draw, limit, seed ? *seed : std::random_device()());
                }),
                .is_deterministic = false};
    };
}

}  // namespace

void register_array_editing_functions(FunctionRegistry& registry) {
    registry.add({.name = "arraySlice",
                  .takes = "array, offset[, length]",
                  .summary = "A part, chosen as substring does.",
                  .example = {"arraySlice([1, 2, 3], 2)", "[2,3]"},
                  .bind = passing_null_arrays(bind_slice),
                  .handles_nulls = true});
    registry.add({.name = "arrayPopBack",
                  .takes = "array",
                  .summary = "All but the last element.",
                  .example = {"arrayPopBack([1, 2, 3])", "[1,2]"},
                  .bind = popping(false)});
    registry.add({.name = "arrayPopFront",
                  .takes = "array",
                  .summary = "All but the first element.",
                  .example = {"arrayPopFront([1, 2, 3])", "[2,3]"},
                  .bind = popping(true)});
    registry.add({.name = "arrayPushBack",
                  .takes = "array, value",
                  .summary = "Adds an element at the end.",
                  .example = {"arrayPushBack([1], NULL)", "[1,NULL]"},
                  .bind = padding(pad_arrays<push_back>, false, 2, 2),
                  .handles_nulls = true});
    registry.add({.name = "arrayPushFront",
                  .takes = "array, value",
                  .summary = "Adds an element at the start.",
                  .example = {"arrayPushFront([1], 300)", "[300,1]"},
                  .bind = padding(pad_arrays<push_front>, false, 2, 2),
                  .handles_nulls = true});
    registry.add({.name = "emptyArrayToSingle",
                  .takes = "array",
                  .summary = "Gives an empty array one element: the default.",
                  .example = {"emptyArrayToSingle(emptyArrayUInt8())", "[0]"},
                  .bind = padding(pad_arrays<fill_if_empty>, false, 1, 1),
                  .handles_nulls = true});
    registry.add({.name = "arrayResize",
                  .takes = "array, size[, filler]",
                  .summary = "Cuts or pads the end, or the start if the size is negative.",
                  .example = {"arrayResize([1], 3, 9)", "[1,9,9]"},
                  .bind = padding(pad_arrays<resize>, true, 2, 3),
                  .handles_nulls = true});
    registry.add({.name = "arrayShiftLeft",
                  .takes = "array, steps[, filler]",
                  .summary = "Moves the elements towards the start, and pads the end.",
                  .example = {"arrayShiftLeft([1, 2, 3], 1)", "[2,3,0]"},
                  .bind = padding(pad_arrays<shift<true>>, true, 2, 3),
                  .handles_nulls = true});
    registry.add({.name = "arrayShiftRight",
                  .takes = "array, steps[, filler]",
                  .summary = "Moves the elements towards the end, and pads the start.",
                  .example = {"arrayShiftRight([1, 2, 3], 1, 9)", "[9,1,2]"},
                  .bind = padding(pad_arrays<shift<false>>, true, 2, 3),
                  .handles_nulls = true});
    registry.add({.name = "arrayRotateLeft",
                  .takes = "array, steps",
                  .summary = "Moves the first elements to the end.",
                  .example = {"arrayRotateLeft([1, 2, 3], 1)", "[2,3,1]"},
                  .bind = rotating(true)});
    registry.add({.name = "arrayRotateRight",
                  .takes = "array, steps",
                  .summary = "Moves the last elements to the start.",
                  .example = {"arrayRotateRight([1, 2, 3], 1)", "[3,1,2]"},
                  .bind = rotating(false)});
    registry.add({.name = "arrayReverse",
                  .takes = "array",
                  .summary = "The elements in reverse order.",
                  .example = {"arrayReverse([1, 2])", "[2,1]"},
                  .bind = bind_reverse});
    registry.add({.name = "arrayShuffle",
                  .takes = "array[, seed]",
                  .summary = "The elements in a random order.",
                  .example = {"arraySort(arrayShuffle([1, 2, 3]))", "[1,2,3]"},
                  .bind = shuffling(Draw::all)});
    registry.add({.name = "arrayPartialShuffle",
                  .takes = "array[, limit[, seed]]",
                  .summary = "Moves that many random elements to the start.",
                  .example = {"arraySort(arrayPartialShuffle([1, 2, 3], 1))", "[1,2,3]"},
                  .bind = shuffling(Draw::some_first)});
    registry.add({.name = "arrayRandomSample",
                  .takes = "array, count",
                  .summary = "That many random elements, or all.",
                  .example = {"length(arrayRandomSample([1, 2, 3], 2))", "2"},
                  .bind = shuffling(Draw::some_only)});
}

}  // namespace howdah
