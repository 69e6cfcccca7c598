// JSON text to simdjson's tree and back. Only this folder sees simdjson.
#pragma once
#include <simdjson.h>

#include <optional>
#include <string>
#include <string_view>

#include "core/memory.h"

namespace howdah {

using Json = simdjson::dom::element;
using JsonKind = simdjson::dom::element_type;

class JsonParser {
public:
    /// Nothing if the text is malformed. The result is valid until the next call.
    /// Requires: the text is followed by padding, as the strings of a vector are.
    std::optional<Json> parse(std::string_view text);

private:
    simdjson::dom::parser parser_;
    /// Never touched. It makes the parser's own memory count against the limits.
    Buffer reservation_;
};

/// Each of these requires a value of that kind.
inline simdjson::dom::array items_of(Json json) {
    return json.get_array().value_unsafe();
}
inline simdjson::dom::object members_of(Json json) {
    return json.get_object().value_unsafe();
}
inline std::string_view string_of(Json json) {
    return json.get_string().value_unsafe();
}

/// The elements of an array or the members of an object; else 0.
std::size_t size_of(Json json);

/// The first member of that name, if `json` is an object that has one.
std::optional<Json> member_named(Json json, std::string_view name, bool any_case = false);

/// Without white space.
void append_json(std::string& out, Json json);

/// A string's own characters, and the JSON text of anything else, which is written to `scratch`.
std::string_view plain_text(Json json, std::string& scratch);

}  // namespace howdah
