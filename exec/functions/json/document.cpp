#include "exec/functions/json/document.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "core/ascii.h"
#include "core/escaping.h"

namespace howdah {
namespace {

static_assert(padding_bytes >= simdjson::SIMDJSON_PADDING);

/// As ClickHouse writes floats: plain from 1e-6 up to 1e21, and else with an exponent that has no padding.
void append_float(std::string& out, double value) {
    const double magnitude = std::abs(value);
    const bool is_plain = magnitude == 0 || (magnitude >= 1e-6 && magnitude < 1e21);
    std::array<char, 64> buffer;
    std::string text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value,
                                                  is_plain ? std::chars_format::fixed : std::chars_format::scientific)
                                        .ptr);
    if (const std::size_t exponent = text.find('e'); exponent != std::string::npos) {
        text = text.substr(0, exponent + 1) + std::to_string(std::stoi(text.substr(exponent + 1)));
    }
    out += text;
}

void close(std::string& out, char bracket) {
    if (out.back() == ',') {
        out.pop_back();
    }
    out += bracket;
}

}  // namespace

std::optional<Json> JsonParser::parse(std::string_view text) {
    if (text.size() > parser_.capacity()) {
        constexpr std::size_t bytes_per_input_byte = 14;  // Its index, its tape and its unescaped strings.
        reservation_ = {};
        reservation_ = Buffer(text.size() * bytes_per_input_byte);
    }
    Json root;
    return !text.empty() && parser_.parse(text.data(), text.size(), false).get(root) == simdjson::SUCCESS
               ? std::optional(root)
               : std::nullopt;
}

std::size_t size_of(Json json) {
    const auto count = [](auto container) -> std::size_t {
        constexpr std::size_t saturated = 0xFFFFFF;
        std::size_t size = container.size();
        if (size == saturated) {
            size = 0;
            for (auto item = container.begin(); item != container.end(); ++item) {
                ++size;
            }
        }
        return size;
    };
    return json.is_array() ? count(items_of(json)) : json.is_object() ? count(members_of(json)) : 0;
}

std::optional<Json> member_named(Json json, std::string_view name, bool any_case) {
    if (json.is_object()) {
        for (const auto [key, value] : members_of(json)) {
            if (key == name || (any_case && equal_ignoring_case(key, name))) {
                return value;
            }
        }
    }
    return std::nullopt;
}

void append_json(std::string& out, Json json) {
    switch (json.type()) {
        case JsonKind::ARRAY:
            out += '[';
            for (const Json item : items_of(json)) {
                append_json(out, item);
                out += ',';
            }
            return close(out, ']');
        case JsonKind::OBJECT:
            out += '{';
            for (const auto [key, value] : members_of(json)) {
                append_json_string(out, key);
                out += ':';
                append_json(out, value);
                out += ',';
            }
            return close(out, '}');
        case JsonKind::STRING: return append_json_string(out, string_of(json));
        case JsonKind::DOUBLE: return append_float(out, json.get_double().value_unsafe());
        case JsonKind::INT64: out += fmt::format_int(json.get_int64().value_unsafe()).c_str(); return;
        case JsonKind::UINT64: out += fmt::format_int(json.get_uint64().value_unsafe()).c_str(); return;
        case JsonKind::BOOL: out += json.get_bool().value_unsafe() ? "true" : "false"; return;
        case JsonKind::NULL_VALUE: out += "null"; return;
    }
}

std::string_view plain_text(Json json, std::string& scratch) {
    if (json.is_string()) {
        return string_of(json);
    }
    scratch.clear();
    append_json(scratch, json);
    return scratch;
}

}  // namespace howdah
