// Measuring, cutting and joining strings.
#include "exec/functions/characters.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/strings/sized_strings.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// `measure` takes the size of each string, array or map.
template <typename Result, typename Measure>
BoundFunction bind_by_size(const CallSite& call, const Type& result, Measure measure) {
    call.require_count(1);
    if (call.type(0).physical() == Physical::array) {
        return {.result = result, .kernel = on_first([=](const Vector& arrays) {
                                      return map_values<Result, Slice>(
                                          arrays, [=](Slice slice) { return measure(slice.size); });
                                  })};
    }
    call.require(call.type(0).is_string());
    return {.result = result, .kernel = on_first([=](const Vector& texts) {
                                  return map_values<Result, Text>(texts,
                                                                  [=](Text text) { return measure(text.size()); });
                              })};
}

BoundFunction bind_length(const CallSite& call) {
    return bind_by_size<std::uint64_t>(call, count_type(), std::identity());
}

template <bool IsEmpty>
BoundFunction bind_emptiness(const CallSite& call) {
    if (call.size() == 1 &&
        (call.type(0).id() == TypeId::uuid || call.type(0).id() == TypeId::ipv6 || call.type(0).id() == TypeId::ipv4)) {
        return {.result = predicate_type(), .kernel = on_first([](const Vector& values) {
                                                return map_values<bool, UInt128>(
                                                    convert_numbers(values, Physical::u128),
                                                    [](UInt128 value) { return (value == 0) == IsEmpty; });
                                            })};
    }
    BoundFunction function =
        bind_by_size<bool>(call, predicate_type(), [](std::size_t size) { return (size == 0) == IsEmpty; });
    if (call.type(0).is_string()) {
        function.parameters = {TypeId::string};  // A FixedString of zero bytes is empty.
    }
    return function;
}

template <typename Unit>
Text substring(Text text, std::int64_t offset, std::optional<std::int64_t> length) noexcept {
    if (offset == 0) {
        return text.substr(0, 0);
    }
    const Int128 begin = offset > 0 ? offset - 1 : Int128{offset} + Unit::count(text);
    return cut<Unit>(text, begin,
                     !length        ? text.size()
                     : *length >= 0 ? begin + *length
                                    : Int128{*length} + Unit::count(text));
}

template <typename Unit>
Text left(Text text, std::int64_t count) noexcept {
    return substring<Unit>(text, 1, count);
}

template <typename Unit>
Text right(Text text, std::int64_t count) noexcept {
    return cut<Unit>(text, count >= 0 ? Unit::count(text) - Int128{count} : -Int128{count}, text.size());
}

template <bool Left, bool Right>
Text trim(Text text, std::optional<Text> bytes) noexcept {
    const auto is_dropped = [&](char byte) {
        return bytes ? std::ranges::find(*bytes, byte) != bytes->end() : byte == ' ';
    };
    while (Left && !text.empty() && is_dropped(text.front())) {
        text.remove_prefix(1);
    }
    while (Right && !text.empty() && is_dropped(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

/// Fills `size` bytes, and perhaps the padding, with copies of `text`. Requires: the text is empty only if `size` is 0.
void fill_with(Text text, char* out, std::size_t size) {
    if (text.size() == 1) {
        size <= 32 ? std::memset(out, text[0], 32) : std::memset(out, text[0], size);  // The first needs no call.
        return;
    }
    for (std::size_t filled = text.copy(out, size); filled < size; filled *= 2) {
        std::memcpy(out + filled, out, std::min(filled, size - filled));
    }
}

std::size_t repeated_size(Text text, std::int64_t count) {
    return text.size() * std::clamp<std::int64_t>(count, 0, StringWriter::max_string_bytes + 1);
}

Vector repeat(const Vector& strings, const Vector& times) {
    const Rows<Text> texts(strings);
    const Rows<std::int64_t> counts(times);
    const auto size_of = [&](std::size_t row) { return repeated_size(texts[row], counts[row]); };
    return sized_strings(strings.size(), size_of,
                         [&](std::size_t row, char* out) { fill_with(texts[row], out, size_of(row)); });
}

BoundFunction bind_repeat(const CallSite& call) {
    return {.result = TypeId::string,
            .parameters = row_parameters<Text, std::int64_t>(call),
            .kernel = on_pair(repeat),
            .may_throw = true};
}

BoundFunction bind_space(const CallSite& call) {
    const auto spaces = [](const Vector& counts) {
        return repeat(Vector::constant(TypeId::string, Value::string(" "), counts.size()), counts);
    };
    return {.result = TypeId::string,
            .parameters = row_parameters<std::int64_t>(call),
            .kernel = on_first(spaces),
            .may_throw = true};
}

template <typename Unit, bool OnLeft>
Vector pad(Arguments arguments, std::size_t rows) {
    const Rows<Text> texts(arguments[0]);
    const Rows<std::int64_t> lengths(arguments[1]);
    const RowArgument<std::optional<Text>> fillers(arguments, 2);
    const auto filler_of = [&](std::size_t row) {
        return fillers[row] && Unit::count(*fillers[row]) > 0 ? *fillers[row] : " ";
    };
    const auto kept = [&](std::size_t row) {
        return texts[row].substr(0, Unit::bytes_of_first(texts[row], std::max<std::int64_t>(lengths[row], 0)));
    };
    const auto added_bytes = [&](std::size_t row) -> std::size_t {
        const std::int64_t missing = std::max<std::int64_t>(lengths[row], 0) - Unit::count(texts[row]);
        const Text filler = filler_of(row);
        if (missing <= 0 || filler.size() == 1) {
            return std::max<std::int64_t>(missing, 0);
        }
        return repeated_size(filler, missing / Unit::count(filler)) +
               Unit::bytes_of_first(filler, missing % Unit::count(filler));
    };
    return sized_strings(
        rows, [&](std::size_t row) { return kept(row).size() + added_bytes(row); },
        [&](std::size_t row, char* out) {
            const std::size_t added = added_bytes(row);
            fill_with(filler_of(row), OnLeft ? out : copy_in_blocks(kept(row), out), added);
            if (OnLeft) {
                copy_in_blocks(kept(row), out + added);
            }
        });
}

template <typename Unit, bool OnLeft>
BoundFunction bind_pad(const CallSite& call) {
    return {.result = TypeId::string,
            .parameters = row_parameters<Text, std::int64_t, std::optional<Text>>(call),
            .kernel = pad<Unit, OnLeft>,
            .may_throw = true};
}

/// With `Separated`, the first argument goes between the others.
template <bool Separated>
Vector join_strings(Arguments arguments, std::size_t rows) {
    std::vector<Rows<Text>> columns;
    for (std::size_t i = Separated ? 1 : 0; i < arguments.size(); ++i) {
        if (Separated && i > 1) {
            columns.emplace_back(arguments[0]);
        }
        columns.emplace_back(arguments[i]);
    }
    return join_columns(columns, rows);
}

template <bool Separated>
BoundFunction bind_concat(const CallSite& call) {
    if (!Separated && call.size() > 0 && call.type(0).is_nested() &&
        std::ranges::all_of(call.types(), [&](const Type& type) { return type.id() == call.type(0).id(); })) {
        const TypeId kind = call.type(0).id();
        return call.bind_as(kind == TypeId::array ? "arrayConcat" : kind == TypeId::map ? "mapConcat" : "tupleConcat");
    }
    call.require(!Separated || call.type(0).is_string());
    BoundFunction function = {.result = TypeId::string, .kernel = join_strings<Separated>};
    for (const Type& type : call.types()) {
        function.parameters.push_back(type.is_string() ? type : TypeId::string);
    }
    return function;
}

Vector reverse_bytes(const Vector& strings) {
    const Rows<Text> texts(strings);
    return sized_strings(
        strings.size(), [&](std::size_t row) { return texts[row].size(); },
        [&](std::size_t row, char* out) { std::ranges::reverse_copy(texts[row], out); });
}

BoundFunction bind_reverse_tuple(const Type& type) {
    const auto reverse = [](const Vector& tuples) {
        const Vector flat = tuples.flatten();
        return Vector::from_fields(flat.type(), flat.size(), {flat.fields().rbegin(), flat.fields().rend()});
    };
    return {.result = Type::tuple({type.fields().rbegin(), type.fields().rend()},
                                  {type.field_names().rbegin(), type.field_names().rend()}),
            .kernel = on_first(reverse)};
}

BoundFunction bind_reverse(const CallSite& call) {
    call.require_count(1);
    switch (call.type(0).id()) {
        case TypeId::array: return call.bind_as("arrayReverse");
        case TypeId::tuple: return bind_reverse_tuple(call.type(0));
        default: return same_size_kernel(reverse_bytes)(call);
    }
}

/// ClickHouse takes any number as an offset or a length.
template <auto Function>
BoundFunction cutting(const CallSite& call) {
    std::vector<Type> types = call.types();
    std::ranges::replace_if(types, &Type::is_float, Type(TypeId::int64));
    return types == call.types() ? row_kernel<Function>(call) : call.bind_as(call.name(), types);
}

/// `substring(string FROM pattern)` is PostgreSQL's in both dialects.
BoundFunction bind_substring(const CallSite& call) {
    return call.size() == 2 && call.type(1).is_string() ? call.bind_as("pg_substring")
                                                        : cutting<substring<Bytes>>(call);
}

std::int32_t first_byte(Text text) noexcept {
    return text.empty() ? 0 : static_cast<unsigned char>(text[0]);
}

}  // namespace

void register_string_functions(FunctionRegistry& registry) {
    registry.add({.name = "length",
                  .takes = "string or array or map",
                  .summary = "Counts bytes, or elements.",
                  .example = {"length('café')", "5"},
                  .bind = bind_length});
    registry.add({.name = "empty",
                  .takes = "string or array or map or UUID",
                  .summary = "Whether it has no bytes or elements, or is all zeros.",
                  .example = {"empty('')", "1"},
                  .bind = bind_emptiness<true>});
    registry.add({.name = "notEmpty",
                  .takes = "string or array or map or UUID",
                  .summary = "The opposite of empty.",
                  .example = {"notEmpty([1])", "1"},
                  .bind = bind_emptiness<false>});
    registry.add({.name = "concat",
                  .aliases = {"concatAssumeInjective"},
                  .takes = "value, ...",
                  .summary = "Joins the texts of values, or arrays.",
                  .example = {"concat('a', 1)", "a1"},
                  .bind = bind_concat<false>});
    registry.add({.name = "concatWithSeparator",
                  .aliases = {"concat_ws", "concatWithSeparatorAssumeInjective"},
                  .takes = "separator, value, ...",
                  .summary = "Joins the texts of values with a separator.",
                  .example = {"concatWithSeparator('-', 'a', 1)", "a-1"},
                  .bind = bind_concat<true>});
    registry.add({.name = "substring",
                  .aliases = {"substr", "mid", "byteSlice"},
                  .takes = "string, offset[, length]",
                  .summary = "The bytes from an offset, counted from 1. Negative numbers count from the end.",
                  .example = {"substring('howdah', 2, 3)", "owd"},
                  .bind = bind_substring});
    registry.add({.name = "substringUTF8",
                  .takes = "string, offset[, length]",
                  .summary = "As substring, in code points.",
                  .example = {"substringUTF8('café', -2)", "fé"},
                  .bind = cutting<substring<CodePoints>>});
    registry.add({.name = "left",
                  .takes = "string, count",
                  .summary = "The first bytes; if negative, all but the last.",
                  .example = {"left('howdah', 3)", "how"},
                  .bind = cutting<left<Bytes>>});
    registry.add({.name = "leftUTF8",
                  .takes = "string, count",
                  .summary = "As left, in code points.",
                  .example = {"leftUTF8('été', 2)", "ét"},
                  .bind = cutting<left<CodePoints>>});
    registry.add({.name = "right",
                  .takes = "string, count",
                  .summary = "The last bytes; if negative, all but the first.",
                  .example = {"right('howdah', 3)", "dah"},
                  .bind = cutting<right<Bytes>>});
    registry.add({.name = "rightUTF8",
                  .takes = "string, count",
                  .summary = "As right, in code points.",
                  .example = {"rightUTF8('été', 2)", "té"},
                  .bind = cutting<right<CodePoints>>});
    registry.add({.name = "trimLeft",
                  .aliases = {"ltrim"},
                  .takes = "string[, bytes]",
                  .summary = "Drops spaces, or the given bytes, from the start.",
                  .example = {"trimLeft('007', '0')", "7"},
                  .bind = row_kernel<trim<true, false>>});
    registry.add({.name = "trimRight",
                  .aliases = {"rtrim"},
                  .takes = "string[, bytes]",
                  .summary = "Drops spaces, or the given bytes, from the end.",
                  .example = {"trimRight('1.500', '0')", "1.5"},
                  .bind = row_kernel<trim<false, true>>});
    registry.add({.name = "trimBoth",
                  .aliases = {"trim", "btrim"},
                  .takes = "string[, bytes]",
                  .summary = "Drops spaces, or the given bytes, from both ends.",
                  .example = {"trimBoth(' a ')", "a"},
                  .bind = row_kernel<trim<true, true>>});
    registry.add({.name = "leftPad",
                  .aliases = {"lpad"},
                  .takes = "string, length[, filler]",
                  .summary = "Fills on the left, or cuts, to a length in bytes.",
                  .example = {"leftPad('7', 3, '0')", "007"},
                  .bind = bind_pad<Bytes, true>});
    registry.add({.name = "leftPadUTF8",
                  .takes = "string, length[, filler]",
                  .summary = "As leftPad, in code points.",
                  .example = {"leftPadUTF8('é', 3, '·')", "··é"},
                  .bind = bind_pad<CodePoints, true>});
    registry.add({.name = "rightPad",
                  .aliases = {"rpad"},
                  .takes = "string, length[, filler]",
                  .summary = "Fills on the right, or cuts, to a length in bytes.",
                  .example = {"rightPad('a', 4, 'xy')", "axyx"},
                  .bind = bind_pad<Bytes, false>});
    registry.add({.name = "rightPadUTF8",
                  .takes = "string, length[, filler]",
                  .summary = "As rightPad, in code points.",
                  .example = {"rightPadUTF8('é', 2, '·')", "é·"},
                  .bind = bind_pad<CodePoints, false>});
    registry.add({.name = "repeat",
                  .takes = "string, count",
                  .summary = "The string, that many times.",
                  .example = {"repeat('ab', 3)", "ababab"},
                  .bind = bind_repeat});
    registry.add({.name = "reverse",
                  .takes = "string or array",
                  .summary = "The bytes or elements in reverse order.",
                  .example = {"reverse('abc')", "cba"},
                  .bind = bind_reverse});
    registry.add({.name = "ascii",
                  .takes = "string",
                  .summary = "The value of the first byte.",
                  .example = {"ascii('A')", "65"},
                  .bind = row_kernel<first_byte>});
    registry.add({.name = "space",
                  .takes = "count",
                  .summary = "That many spaces.",
                  .example = {"length(space(3))", "3"},
                  .bind = bind_space});
}

}  // namespace howdah
