// The simpleJSON family, which parses no JSON: it looks for the first `"name":` in the text, at any depth.
#include <fast_float/fast_float.h>

#include <charconv>

#include "exec/functions/json/document.h"
#include "exec/functions/json/families.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

/// The text from the value on.
std::optional<std::string_view> find_value(std::string_view text, std::string_view name) noexcept {
    for (std::size_t colon = text.find(':', name.size() + 2); colon != std::string_view::npos;
         colon = text.find(':', colon + 1)) {
        const std::size_t start = colon - name.size() - 1;
        if (text[start - 1] == '"' && text[colon - 1] == '"' && text.substr(start, name.size()) == name) {
            return text.substr(colon + 1);
        }
    }
    return std::nullopt;
}

bool has(std::string_view text, std::string_view name) noexcept {
    return find_value(text, name).has_value();
}

bool extract_bool(std::string_view text, std::string_view name) noexcept {
    return find_value(text, name).value_or("").starts_with("true");
}

template <typename T>
T extract_number(std::string_view text, std::string_view name) noexcept {
    std::string_view value = find_value(text, name).value_or("");
    value.remove_prefix(value.starts_with('"') ? 1 : 0);
    value.remove_prefix(value.starts_with('+') ? 1 : 0);
    T number = 0;
    if constexpr (std::is_floating_point_v<T>) {
        fast_float::from_chars(value.begin(), value.end(), number);
    } else {
        std::from_chars(value.begin(), value.end(), number);
    }
    return number;
}

/// Where the string that opens at `start` closes; the size or more if it does not.
std::size_t closing_quote(std::string_view text, std::size_t start) noexcept {
    std::size_t end = start + 1;
    while (end < text.size() && text[end] != '"') {
        end += text[end] == '\\' ? 2 : 1;
    }
    return end;
}

std::string_view extract_raw(std::string_view text, std::string_view name) noexcept {
    const std::string_view value = find_value(text, name).value_or(text.substr(text.size()));
    std::size_t depth = 0;
    for (std::size_t i = 0; i < value.size(); ++i) {
        const char c = value[i];
        if (c == '"') {
            i = closing_quote(value, i);
        } else if (c == '[' || c == '{') {
            ++depth;
        } else if (depth == 0 && (c == ',' || c == '}')) {
            return value.substr(0, i);
        } else if (depth > 0 && (c == ']' || c == '}')) {
            --depth;
        }
    }
    return value;
}

Vector extract_strings(Arguments arguments, std::size_t rows) {
    StringWriter writer(rows);
    JsonParser parser;
    for (std::size_t row = 0; row < rows; ++row) {
        const std::string_view value =
            find_value(arguments[0].string_at(row), arguments[1].string_at(row)).value_or("");
        if (const std::size_t end = value.starts_with('"') ? closing_quote(value, 0) : value.size();
            end < value.size()) {
            if (const std::string_view inside = value.substr(1, end - 1); inside.find('\\') == std::string_view::npos) {
                writer.refer_to(inside);
            } else if (const std::optional<Json> unescaped = parser.parse(value.substr(0, end + 1))) {
                writer.append(string_of(*unescaped));
            }
        }
        writer.end_row();
    }
    return writer.finish(arguments);
}

BoundFunction bind_extract_string(const CallSite& call) {
    BoundFunction function = row_kernel<extract_raw>(call);
    function.kernel = extract_strings;
    return function;
}

}  // namespace

void register_simple_json_functions(FunctionRegistry& registry) {
    registry.add(
        {.name = "simpleJSONHas",
         .aliases = {"visitParamHas"},
         .takes = "json, name",
         .summary =
             R"(Whether the text has `"name":`, at any depth. This family allows no white space around the colon.)",
         .example = {R"(simpleJSONHas('{"a":1}', 'a'))", "1"},
         .bind = row_kernel<has>});
    registry.add({.name = "simpleJSONExtractUInt",
                  .aliases = {"visitParamExtractUInt"},
                  .takes = "json, name",
                  .summary = "The UInt64 that the value starts with, or 0.",
                  .example = {R"(simpleJSONExtractUInt('{"a":"12 kg"}', 'a'))", "12"},
                  .bind = row_kernel<extract_number<std::uint64_t>>});
    registry.add({.name = "simpleJSONExtractInt",
                  .aliases = {"visitParamExtractInt"},
                  .takes = "json, name",
                  .summary = "The Int64 that the value starts with, or 0.",
                  .example = {R"(simpleJSONExtractInt('{"a":-1}', 'a'))", "-1"},
                  .bind = row_kernel<extract_number<std::int64_t>>});
    registry.add({.name = "simpleJSONExtractFloat",
                  .aliases = {"visitParamExtractFloat"},
                  .takes = "json, name",
                  .summary = "The Float64 that the value starts with, or 0.",
                  .example = {R"(simpleJSONExtractFloat('{"a":1.5}', 'a'))", "1.5"},
                  .bind = row_kernel<extract_number<double>>});
    registry.add({.name = "simpleJSONExtractBool",
                  .aliases = {"visitParamExtractBool"},
                  .takes = "json, name",
                  .summary = "Whether the value is true.",
                  .example = {R"(simpleJSONExtractBool('{"a":true}', 'a'))", "1"},
                  .bind = row_kernel<extract_bool>});
    registry.add({.name = "simpleJSONExtractRaw",
                  .aliases = {"visitParamExtractRaw"},
                  .takes = "json, name",
                  .summary = "The value as it is written.",
                  .example = {R"(simpleJSONExtractRaw('{"a":[1, 2],"b":3}', 'a'))", "[1, 2]"},
                  .bind = row_kernel<extract_raw>});
    registry.add({.name = "simpleJSONExtractString",
                  .aliases = {"visitParamExtractString"},
                  .takes = "json, name",
                  .summary = "The string, unescaped, or ''.",
                  .example = {R"(simpleJSONExtractString('{"a":"b"}', 'a'))", "b"},
                  .bind = bind_extract_string});
}

}  // namespace howdah
