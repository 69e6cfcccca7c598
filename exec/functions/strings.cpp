// Measuring, cutting and joining strings.
#include "exec/functions/characters.h"
#include "exec/functions/row_kernel.h"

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
    if (call.size() == 1 && call.type(0).physical() == Physical::u128) {
        return {.result = predicate_type(), .kernel = on_first([](const Vector& values) {
                                                return map_values<bool, UInt128>(
                                                    values, [](UInt128 value) { return (value == 0) == IsEmpty; });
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

Text trim_left(Text text, std::optional<Text> bytes) noexcept {
    return text.substr(std::min(text.find_first_not_of(bytes.value_or(" ")), text.size()));
}

Text trim_right(Text text, std::optional<Text> bytes) noexcept {
    return text.substr(0, text.find_last_not_of(bytes.value_or(" ")) + 1);
}

Text trim_both(Text text, std::optional<Text> bytes) noexcept {
    return trim_right(trim_left(text, bytes), bytes);
}

void repeat(StringWriter& out, Text text, std::int64_t count) {
    const std::size_t times = text.empty() ? 0 : std::clamp<std::int64_t>(count, 0, StringWriter::max_string_bytes + 1);
    char* next = out.extend(times * text.size());
    for (std::size_t i = 0; i < times; ++i) {
        next = std::ranges::copy(text, next).out;
    }
}

template <typename Unit, bool OnLeft>
void pad(StringWriter& out, Text text, std::int64_t length, std::optional<Text> filler) {
    const auto size = static_cast<std::int64_t>(Unit::count(text));
    if (length <= size) {
        out.refer_to(cut<Unit>(text, 0, length));
        return;
    }
    const Text fill = filler && Unit::count(*filler) > 0 ? *filler : " ";
    const auto fill_size = static_cast<std::int64_t>(Unit::count(fill));
    out.append(OnLeft ? "" : text);
    repeat(out, fill, (length - size) / fill_size);
    out.append(cut<Unit>(fill, 0, (length - size) % fill_size));
    out.append(OnLeft ? text : "");
}

/// With `Separated`, the first argument goes between the others.
template <bool Separated>
Vector join_strings(Arguments arguments, std::size_t rows) {
    const std::vector<Rows<Text>> columns(arguments.begin(), arguments.end());
    StringWriter out(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t i = Separated ? 1 : 0; i < columns.size(); ++i) {
            if (Separated && i > 1) {
                out.append(columns[0][row]);
            }
            out.append(columns[i][row]);
        }
        out.end_row();
    }
    return out.finish();
}

template <bool Separated>
BoundFunction bind_concat(const CallSite& call) {
    if (!Separated && call.size() > 0 &&
        std::ranges::all_of(call.types(), [](const Type& type) { return type.id() == TypeId::array; })) {
        return call.bind_as("arrayConcat");
    }
    call.require(!Separated || call.type(0).is_string());
    BoundFunction function = {.result = TypeId::string, .kernel = join_strings<Separated>};
    for (const Type& type : call.types()) {
        function.parameters.push_back(type.is_string() ? type : TypeId::string);
    }
    return function;
}

void reverse_bytes(StringWriter& out, Text text) {
    std::ranges::reverse_copy(text, out.extend(text.size()));
}

BoundFunction bind_reverse(const CallSite& call) {
    return call.type(0).id() == TypeId::array ? call.bind_as("arrayReverse") : row_kernel<reverse_bytes>(call);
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
                  .takes = "value, ...",
                  .summary = "Joins the texts of values, or arrays.",
                  .example = {"concat('a', 1)", "a1"},
                  .bind = bind_concat<false>});
    registry.add({.name = "concatWithSeparator",
                  .aliases = {"concat_ws"},
                  .takes = "separator, value, ...",
                  .summary = "Joins the texts of values with a separator.",
                  .example = {"concatWithSeparator('-', 'a', 1)", "a-1"},
                  .bind = bind_concat<true>});
    registry.add({.name = "substring",
                  .aliases = {"substr", "mid"},
                  .takes = "string, offset[, length]",
                  .summary = "The bytes from an offset, counted from 1. Negative numbers count from the end.",
                  .example = {"substring('howdah', 2, 3)", "owd"},
                  .bind = row_kernel<substring<Bytes>>});
    registry.add({.name = "substringUTF8",
                  .takes = "string, offset[, length]",
                  .summary = "As substring, in code points.",
                  .example = {"substringUTF8('café', -2)", "fé"},
                  .bind = row_kernel<substring<CodePoints>>});
    registry.add({.name = "left",
                  .takes = "string, count",
                  .summary = "The first bytes; if negative, all but the last.",
                  .example = {"left('howdah', 3)", "how"},
                  .bind = row_kernel<left<Bytes>>});
    registry.add({.name = "leftUTF8",
                  .takes = "string, count",
                  .summary = "As left, in code points.",
                  .example = {"leftUTF8('été', 2)", "ét"},
                  .bind = row_kernel<left<CodePoints>>});
    registry.add({.name = "right",
                  .takes = "string, count",
                  .summary = "The last bytes; if negative, all but the first.",
                  .example = {"right('howdah', 3)", "dah"},
                  .bind = row_kernel<right<Bytes>>});
    registry.add({.name = "rightUTF8",
                  .takes = "string, count",
                  .summary = "As right, in code points.",
                  .example = {"rightUTF8('été', 2)", "té"},
                  .bind = row_kernel<right<CodePoints>>});
    registry.add({.name = "trimLeft",
                  .aliases = {"ltrim"},
                  .takes = "string[, bytes]",
                  .summary = "Drops spaces, or the given bytes, from the start.",
                  .example = {"trimLeft('007', '0')", "7"},
                  .bind = row_kernel<trim_left>});
    registry.add({.name = "trimRight",
                  .aliases = {"rtrim"},
                  .takes = "string[, bytes]",
                  .summary = "Drops spaces, or the given bytes, from the end.",
                  .example = {"trimRight('1.500', '0')", "1.5"},
                  .bind = row_kernel<trim_right>});
    registry.add({.name = "trimBoth",
                  .aliases = {"trim", "btrim"},
                  .takes = "string[, bytes]",
                  .summary = "Drops spaces, or the given bytes, from both ends.",
                  .example = {"trimBoth(' a ')", "a"},
                  .bind = row_kernel<trim_both>});
    registry.add({.name = "leftPad",
                  .aliases = {"lpad"},
                  .takes = "string, length[, filler]",
                  .summary = "Fills on the left, or cuts, to a length in bytes.",
                  .example = {"leftPad('7', 3, '0')", "007"},
                  .bind = row_kernel<pad<Bytes, true>>});
    registry.add({.name = "leftPadUTF8",
                  .takes = "string, length[, filler]",
                  .summary = "As leftPad, in code points.",
                  .example = {"leftPadUTF8('é', 3, '·')", "··é"},
                  .bind = row_kernel<pad<CodePoints, true>>});
    registry.add({.name = "rightPad",
                  .aliases = {"rpad"},
                  .takes = "string, length[, filler]",
                  .summary = "Fills on the right, or cuts, to a length in bytes.",
                  .example = {"rightPad('a', 4, 'xy')", "axyx"},
                  .bind = row_kernel<pad<Bytes, false>>});
    registry.add({.name = "rightPadUTF8",
                  .takes = "string, length[, filler]",
                  .summary = "As rightPad, in code points.",
                  .example = {"rightPadUTF8('é', 2, '·')", "é·"},
                  .bind = row_kernel<pad<CodePoints, false>>});
    registry.add({.name = "repeat",
                  .takes = "string, count",
                  .summary = "The string, that many times.",
                  .example = {"repeat('ab', 3)", "ababab"},
                  .bind = row_kernel<repeat>});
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
}

}  // namespace howdah
