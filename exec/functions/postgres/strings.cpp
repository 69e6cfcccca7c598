// PostgreSQL's string functions, which count characters.
#include <utf8proc.h>

#include "core/text.h"
#include "exec/functions/characters.h"
#include "exec/functions/row_kernel.h"
#include "exec/functions/search/substring_search.h"

namespace howdah {
namespace {

using Text = std::string_view;

bool is_binary(const CallSite& call) {
    return call.type(0).id() == TypeId::bytea;
}

/// ClickHouse's function of that name for bytea and arrays, and its UTF-8 form for text.
BindFunction in_characters(const std::string& name) {
    return [name](const CallSite& call) {
        const bool is_text = call.type(0).is_enum() || (call.type(0).is_string() && !is_binary(call));
        BoundFunction function = call.bind_as(is_text ? name + "UTF8" : name);
        return function.result.is_integer() ? followed_by_cast(function, TypeId::int32, call.settings()) : function;
    };
}

std::int32_t octet_length(Text text) noexcept {
    return text.size();
}
std::int64_t bit_length(Text text) noexcept {
    return text.size() * 8;
}

/// Positions before the first count toward the length.
template <typename Unit>
Text substring(Text text, std::int64_t start, std::optional<std::int64_t> length) {
    if (length.value_or(0) < 0) {
        throw Error(SqlState::substring_error, "negative substring length not allowed");
    }
    return cut<Unit>(text, Int128{start} - 1, length ? Int128{start} - 1 + *length : text.size());
}

BoundFunction bind_substring(const CallSite& call) {
    if (call.size() == 2 && call.type(1).is_string()) {
        const InnerCall first("pg_array_element",
                              {{Type::array(Type(TypeId::string).nullable()).nullable()}, {TypeId::uint8}},
                              call.settings());
        return followed_by(call.bind_as("regexp_match"), first.result(), [first](const Vector& groups) {
            return first({groups, Vector::constant(TypeId::uint8, Value::integer(1), groups.size())});
        });
    }
    BoundFunction function =
        is_binary(call) ? row_kernel<substring<Bytes>>(call) : row_kernel<substring<CodePoints>>(call);
    function.result = is_binary(call) ? TypeId::bytea : TypeId::string;
    return function;
}

Text first_character(Text text) {
    return text.substr(0, code_point_bytes(text, 1));
}

template <bool Left, bool Right>
Text trim(Text text, std::optional<Text> characters) noexcept {
    const auto is_trimmed = [&](Text character) { return characters.value_or(" ").find(character) != Text::npos; };
    while (Left && !text.empty() && is_trimmed(first_character(text))) {
        text.remove_prefix(first_character(text).size());
    }
    std::size_t end = Right ? 0 : text.size();
    for (std::size_t next = end; next < text.size();) {
        const Text character = first_character(text.substr(next));
        next += character.size();
        end = is_trimmed(character) ? end : next;
    }
    return text.substr(0, end);
}

Text split_part(Text text, Text separator, std::int64_t number) {
    if (number == 0) {
        throw Error(SqlState::invalid_parameter_value, "the field position of split_part must not be zero");
    }
    const auto end_of_field = [&](Text rest) {
        return separator.empty() ? Text::npos : find_substring(rest, separator);
    };
    if (number < 0) {
        number += 2;
        for (Text rest = text; end_of_field(rest) != Text::npos; ++number) {
            rest.remove_prefix(end_of_field(rest) + separator.size());
        }
    }
    for (; number > 1 && end_of_field(text) != Text::npos; --number) {
        text.remove_prefix(end_of_field(text) + separator.size());
    }
    return text.substr(0, number == 1 ? end_of_field(text) : 0);
}

std::int32_t first_code_point(Text text) noexcept {
    utf8proc_int32_t point = 0;
    return utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), &point) > 0 ? point : 0;
}

void character(StringWriter& out, std::int64_t point) {
    if (point <= 0 || point > INT32_MAX || !utf8proc_codepoint_valid(point)) {
        throw Error(SqlState::invalid_parameter_value, "{} is not the code point of a character", point);
    }
    std::array<char, 4> bytes = {};
    out.append(Text(bytes.data(), utf8proc_encode_char(point, reinterpret_cast<std::uint8_t*>(bytes.data()))));
}

BoundFunction bind_to_hex(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).is_integer());
    const std::uint64_t mask = width_of(call.type(0)) < 8 ? UINT32_MAX : UINT64_MAX;
    return value_kernel(TypeId::string, {}, [mask](const Value::List& row) {
        return Value::string(fmt::format("{:x}", static_cast<std::uint64_t>(row[0].as_integer()) & mask));
    });
}

BoundFunction followed_by_call(const BoundFunction& function, std::string_view name, const Settings& settings) {
    const InnerCall next(name, {{function.result}}, settings);
    return followed_by(function, next.result(), [next](const Vector& values) { return next({values}); });
}

BoundFunction bind_md5(const CallSite& call) {
    return followed_by_call(followed_by_call(call.bind_as("MD5"), "hex", call.settings()), "lower", call.settings());
}

template <bool Encodes>
BoundFunction bind_coding(const CallSite& call) {
    const std::string format = ascii_lower(call.constant_string(1));
    call.require(call.size() == 2 && call.type(0).is_string() && (format == "hex" || format == "base64"));
    const char* name = format == "hex" ? (Encodes ? "hex" : "unhex") : (Encodes ? "base64Encode" : "base64Decode");
    const InnerCall code(name, {{call.type(0)}}, call.settings());
    const BoundFunction function = {.result = Encodes ? TypeId::string : TypeId::bytea,
                                    .kernel = on_first([code](const Vector& values) { return code({values}); }),
                                    .may_throw = true};
    return Encodes && format == "hex" ? followed_by_call(function, "lower", call.settings()) : function;
}

/// With `Separated`, the first argument goes between the others.
template <bool Separated>
BoundFunction bind_concat(const CallSite& call) {
    call.require(call.size() > (Separated ? 1 : 0));
    const auto join = [options = call.postgres_text()](Arguments arguments, std::size_t rows) {
        std::vector<Vector> texts;
        std::ranges::transform(arguments, std::back_inserter(texts),
                               [&](const Vector& each) { return to_text(each, options); });
        StringWriter out(rows);
        for (std::size_t row = 0; row < rows; ++row) {
            Text before;
            for (const Vector& text : std::span(texts).subspan(Separated ? 1 : 0)) {
                if (!text.is_null(row)) {
                    out.append(std::exchange(before, Separated ? texts[0].string_at(row) : ""));
                    out.append(text.string_at(row));
                }
            }
            out.end_row();
        }
        return Separated ? out.finish().with_nulls(null_flags(texts[0]).flatten().buffer()) : out.finish();
    };
    return {.result = Type(TypeId::string).nullable(Separated && call.type(0).is_nullable()), .kernel = join};
}

BoundFunction bind_concat_operator(const CallSite& call) {
    const std::vector<Type> types = call.types();
    BoundFunction function = call.bind_as("concat");
    if (std::ranges::count(types, TypeId::bytea, &Type::id) > 0 && std::ranges::all_of(types, &Type::is_string)) {
        function.result = Type(TypeId::bytea).nullable(function.result.is_nullable());
        std::ranges::transform(types, function.parameters.begin(),
                               [](const Type& type) { return Type(TypeId::bytea).nullable(type.is_nullable()); });
    }
    return function;
}

}  // namespace

void register_postgres_string_functions(FunctionRegistry& registry) {
    registry.add_postgres_meaning("length", {.name = "pg_length",
                                             .takes = "string",
                                             .summary = "Counts characters.",
                                             .example = {"pg_length('café')", "4"},
                                             .bind = in_characters("length")});
    registry.add_postgres_meaning("position", {.name = "pg_position",
                                               .takes = "string, needle",
                                               .summary = "The first character of the needle, counted from 1, or 0.",
                                               .example = {"pg_position('été', 't')", "2"},
                                               .bind = in_characters("position")});
    registry.add_postgres_meaning("left", {.name = "pg_left",
                                           .takes = "string, count",
                                           .summary = "As leftUTF8.",
                                           .example = {"pg_left('été', 1)", "é"},
                                           .bind = in_characters("left")});
    registry.add_postgres_meaning("right", {.name = "pg_right",
                                            .takes = "string, count",
                                            .summary = "As rightUTF8.",
                                            .example = {"pg_right('été', 1)", "é"},
                                            .bind = in_characters("right")});
    registry.add_postgres_meaning("leftPad", {.name = "pg_lpad",
                                              .takes = "string, length[, filler]",
                                              .summary = "As leftPadUTF8.",
                                              .example = {"pg_lpad('é', 2, '0')", "0é"},
                                              .bind = in_characters("leftPad")});
    registry.add_postgres_meaning("rightPad", {.name = "pg_rpad",
                                               .takes = "string, length[, filler]",
                                               .summary = "As rightPadUTF8.",
                                               .example = {"pg_rpad('é', 2, '0')", "é0"},
                                               .bind = in_characters("rightPad")});
    registry.add_postgres_meaning("initcap", {.name = "pg_initcap",
                                              .takes = "string",
                                              .summary = "As initcapUTF8.",
                                              .example = {"pg_initcap('été')", "Été"},
                                              .bind = in_characters("initcap")});
    registry.add_postgres_meaning("reverse", {.name = "pg_reverse",
                                              .takes = "string",
                                              .summary = "As reverseUTF8.",
                                              .example = {"pg_reverse('café')", "éfac"},
                                              .bind = in_characters("reverse")});
    registry.add_postgres_meaning(
        "substring", {.name = "pg_substring",
                      .takes = "string, start or pattern[, length]",
                      .summary = "The characters from a position, or the first group of a pattern's match.",
                      .example = {"pg_substring('café', 0, 3)", "ca"},
                      .bind = bind_substring});
    registry.add_postgres_meaning("trimLeft", {.name = "pg_ltrim",
                                               .takes = "string[, characters]",
                                               .summary = "Drops spaces, or the given characters, from the start.",
                                               .example = {"pg_ltrim('éèa', 'é')", "èa"},
                                               .bind = row_kernel<trim<true, false>>});
    registry.add_postgres_meaning("trimRight", {.name = "pg_rtrim",
                                                .takes = "string[, characters]",
                                                .summary = "Drops spaces, or the given characters, from the end.",
                                                .example = {"pg_rtrim('aé', 'é')", "a"},
                                                .bind = row_kernel<trim<false, true>>});
    registry.add_postgres_meaning("trimBoth", {.name = "pg_btrim",
                                               .takes = "string[, characters]",
                                               .summary = "Drops spaces, or the given characters, from both ends.",
                                               .example = {"pg_btrim('éaé', 'é')", "a"},
                                               .bind = row_kernel<trim<true, true>>});
    registry.add_postgres_meaning("ascii", {.name = "pg_ascii",
                                            .takes = "string",
                                            .summary = "The first code point.",
                                            .example = {"pg_ascii('é')", "233"},
                                            .bind = row_kernel<first_code_point>});
    registry.add_postgres_meaning("MD5", {.name = "pg_md5",
                                          .takes = "string",
                                          .summary = "The MD5 digest, in hexadecimal.",
                                          .example = {"left(pg_md5('a'), 8)", "0cc175b9"},
                                          .bind = bind_md5});
    registry.add_postgres_meaning("concat", {.name = "pg_concat",
                                             .takes = "value, ...",
                                             .summary = "Joins the texts of the values that are not NULL.",
                                             .example = {"pg_concat('a', NULL, 1)", "a1"},
                                             .bind = bind_concat<false>,
                                             .handles_nulls = true});
    registry.add_postgres_meaning("concatWithSeparator",
                                  {.name = "pg_concat_ws",
                                   .takes = "separator, value, ...",
                                   .summary = "Joins the texts of the values that are not NULL, with a separator.",
                                   .example = {"pg_concat_ws('-', 'a', NULL, 1)", "a-1"},
                                   .bind = bind_concat<true>,
                                   .handles_nulls = true});
    registry.add({.name = "pg_concat_operator",
                  .takes = "value, value",
                  .summary = "The operator of two bars: joins texts, or byteas.",
                  .example = {"pg_concat_operator('a', 2)", "a2"},
                  .bind = bind_concat_operator});
    registry.add_postgres_meaning("lengthUTF8", {.name = "pg_char_length",
                                                 .takes = "string",
                                                 .summary = "Counts characters, as an integer.",
                                                 .example = {"pg_char_length('café')", "4"},
                                                 .bind = in_characters("length")});
    registry.add_postgres_meaning("strpos", {.name = "pg_strpos",
                                             .takes = "string, needle",
                                             .summary = "As pg_position.",
                                             .example = {"pg_strpos('été', 't')", "2"},
                                             .bind = in_characters("position")});
    registry.add({.name = "octet_length",
                  .takes = "string",
                  .summary = "Counts bytes, in both dialects.",
                  .example = {"octet_length('café')", "5"},
                  .bind = row_kernel<octet_length>});
    registry.add({.name = "bit_length",
                  .takes = "string",
                  .summary = "Counts bits.",
                  .example = {"bit_length('a')", "8"},
                  .bind = row_kernel<bit_length>});
    registry.add({.name = "chr",
                  .takes = "integer",
                  .summary = "The character with that code point.",
                  .example = {"chr(233)", "é"},
                  .bind = row_kernel<character>});
    registry.add({.name = "split_part",
                  .takes = "string, separator, number",
                  .summary = "One field, counted from 1, or from the end if negative.",
                  .example = {"split_part('a,b,c', ',', -1)", "c"},
                  .bind = row_kernel<split_part>});
    registry.add({.name = "to_hex",
                  .takes = "integer",
                  .summary = "The integer in hexadecimal.",
                  .example = {"to_hex(255)", "ff"},
                  .bind = bind_to_hex});
    registry.add({.name = "encode",
                  .takes = "bytes, 'hex' or 'base64'",
                  .summary = "Writes bytes as text.",
                  .example = {"encode('Hi', 'base64')", "SGk="},
                  .bind = bind_coding<true>});
    registry.add({.name = "decode",
                  .takes = "string, 'hex' or 'base64'",
                  .summary = "Reads text as bytes.",
                  .example = {"hex(decode('4869', 'hex'))", "4869"},
                  .bind = bind_coding<false>});
}

}  // namespace howdah
