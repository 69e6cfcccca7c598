// Quoting names and values, and filling them into text.
#include "exec/functions/characters.h"
#include "exec/functions/postgres/names.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Text = std::string_view;

std::string quote_literal(const Value& text) {
    if (text.is_null()) {
        return "NULL";
    }
    std::string quoted = text.as_string().find('\\') == Text::npos ? "'" : "E'";
    for (const char byte : text.as_string()) {
        quoted.append(byte == '\'' || byte == '\\' ? 2 : 1, byte);
    }
    return quoted + '\'';
}

/// `compute` is given each argument's text, as PostgreSQL writes it.
BoundFunction on_texts(const CallSite& call, const Type& result, Value (*compute)(const Value::List& texts)) {
    BoundFunction function = value_kernel(result, {}, compute);
    function.kernel = [on_values = function.kernel, options = call.postgres_text()](Arguments arguments,
                                                                                    std::size_t rows) {
        std::vector<Vector> texts;
        std::ranges::transform(arguments, std::back_inserter(texts),
                               [&](const Vector& each) { return to_text(each, options); });
        return on_values(texts, rows);
    };
    return function;
}

BoundFunction bind_quote_literal(const CallSite& call) {
    call.require_count(1);
    return on_texts(call, TypeId::string,
                    [](const Value::List& texts) { return Value::string(quote_literal(texts[0])); });
}

void quote_ident(StringWriter& out, Text name) {
    out.append(quote_postgres_name(name));
}

BoundFunction bind_parse_ident(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).is_string());
    return value_kernel(Type::array(TypeId::string), {}, [](const Value::List& row) {
        Value::List parts;
        std::ranges::transform(parse_postgres_name(row[0].as_string()), std::back_inserter(parts), Value::string);
        return Value::list(std::move(parts));
    });
}

/// Takes the digits at the start of `rest`.
std::size_t take_number(Text& rest) {
    std::size_t number = 0;
    for (; !rest.empty() && rest[0] >= '0' && rest[0] <= '9'; rest.remove_prefix(1)) {
        number = std::min<std::size_t>(number * 10 + (rest[0] - '0'), 1'000'000);
    }
    return number;
}

std::string format_argument(Text& rest, const Value& text) {
    if (take(rest, "s")) {
        return text.is_null() ? "" : text.as_string();
    }
    if (take(rest, "L")) {
        return quote_literal(text);
    }
    if (!take(rest, "I")) {
        throw Error(SqlState::invalid_parameter_value, "unrecognized format() type specifier")
            .with_hint("Use %s, %I, %L or %%.");
    }
    if (text.is_null()) {
        throw Error(SqlState::null_value_not_allowed, "null values cannot be formatted as an SQL identifier");
    }
    return quote_postgres_name(text.as_string());
}

const Value& nth_argument(const Value::List& texts, std::size_t number) {
    if (number == 0 || number >= texts.size()) {
        throw Error(SqlState::invalid_parameter_value, "too few arguments for format()");
    }
    return texts[number];
}

/// `%[position$][-][width]type`.
Value format_with_percents(const Value::List& texts) {
    if (texts[0].is_null()) {
        return {};
    }
    std::string result;
    std::size_t position = 0;
    for (Text rest = texts[0].as_string(); !rest.empty();) {
        if (!take(rest, "%") || rest.starts_with('%')) {
            result += rest[0];
            rest.remove_prefix(1);
            continue;
        }
        Text after_position = rest;
        const std::size_t named = take_number(after_position);
        const bool is_named = take(after_position, "$");
        position = is_named ? named : position + 1;
        rest = is_named ? after_position : rest;
        const bool pads_right = take(rest, "-");
        const std::size_t width = take_number(rest);
        const std::string text = format_argument(rest, nth_argument(texts, position));
        const std::string padding(width - std::min(width, count_code_points(text)), ' ');
        result += pads_right ? text + padding : padding + text;
    }
    return Value::string(std::move(result));
}

BoundFunction bind_postgres_format(const CallSite& call) {
    call.require(call.type(0).is_string());
    return on_texts(call, Type(TypeId::string).nullable(call.type(0).is_nullable()), format_with_percents);
}

void size_pretty(StringWriter& out, std::int64_t bytes) {
    constexpr std::array<Text, 6> units = {"bytes", "kB", "MB", "GB", "TB", "PB"};
    const Int128 magnitude = bytes < 0 ? -Int128{bytes} : bytes;
    const auto rounded = [&](std::size_t unit) {
        return unit == 0 ? magnitude : ((magnitude >> (10 * unit - 1)) + 1) / 2;
    };
    std::size_t unit = 0;
    while (unit + 1 < units.size() && rounded(unit) >= 10 * 1024) {
        ++unit;
    }
    out.append(fmt::format("{} {}", bytes < 0 ? -rounded(unit) : rounded(unit), units[unit]));
}

/// Between text and its bytes, which are always UTF-8.
BindFunction converting(TypeId result) {
    return [result](const CallSite& call) {
        call.require(call.size() == 2 && call.type(0).is_string());
        if (const std::string name = ascii_lower(call.constant_string(1)); name != "utf8" && name != "utf-8") {
            throw Error(SqlState::feature_not_supported, "encoding \"{}\" is not supported", name);
        }
        return relabel(call.type(0), result);
    };
}

}  // namespace

void register_postgres_formatting_functions(FunctionRegistry& registry) {
    registry.add_postgres_meaning("format", {.name = "pg_format",
                                             .takes = "pattern, value, ...",
                                             .summary = "Fills in `%s` as text, `%I` as a name and `%L` as a literal.",
                                             .example = {"pg_format('%I = %L', 'Id', 1)", "\"Id\" = '1'"},
                                             .bind = bind_postgres_format,
                                             .handles_nulls = true});
    registry.add({.name = "quote_ident",
                  .takes = "string",
                  .summary = "The name, in double quotes if it needs them.",
                  .example = {"quote_ident('Id')", "\"Id\""},
                  .bind = row_kernel<quote_ident>});
    registry.add({.name = "quote_literal",
                  .takes = "value",
                  .summary = "The value's text as a string literal.",
                  .example = {"quote_literal(1)", "'1'"},
                  .bind = bind_quote_literal});
    registry.add({.name = "quote_nullable",
                  .takes = "value",
                  .summary = "As quote_literal, but NULL gives the word NULL.",
                  .example = {"length(quote_nullable(NULL))", "4"},
                  .bind = bind_quote_literal,
                  .handles_nulls = true});
    registry.add({.name = "parse_ident",
                  .takes = "string",
                  .summary = "The parts of a qualified name, without quotes.",
                  .example = {"parse_ident('Public.\"Id\"')", "['public','Id']"},
                  .bind = bind_parse_ident});
    registry.add({.name = "pg_size_pretty",
                  .takes = "integer",
                  .summary = "A number of bytes, in a unit that suits it.",
                  .example = {"pg_size_pretty(81920)", "80 kB"},
                  .bind = row_kernel<size_pretty>});
    registry.add({.name = "convert_from",
                  .takes = "bytes, 'UTF8'",
                  .summary = "The bytes as text.",
                  .example = {"convert_from('é'::bytea, 'UTF8')", "é"},
                  .bind = converting(TypeId::string)});
    registry.add({.name = "convert_to",
                  .takes = "string, 'UTF8'",
                  .summary = "The text as bytes.",
                  .example = {"hex(convert_to('é', 'UTF8'))", "C3A9"},
                  .bind = converting(TypeId::bytea)});
}

}  // namespace howdah
