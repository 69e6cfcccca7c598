// PostgreSQL's json and jsonb. Both are text: json as it was written, and jsonb in one normal form.
// Any part of a normal text is normal, so both are taken apart alike, and numbers keep their digits.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace howdah::json_text {

/// In the order of jsonb.
enum class Kind : std::uint8_t { null, string, number, boolean, array, object };

struct Member {
    std::string key;
    std::string_view value;
};

/// Throws for a text that is nested too deeply.
bool is_valid(std::string_view text);

// All below require a valid text, and give views of it.

Kind kind_of(std::string_view json);
/// Requires: a string.
std::string unquoted(std::string_view json);
/// None unless it is an array.
std::vector<std::string_view> elements_of(std::string_view json);
/// As written, with any repeated keys. None unless it is an object.
std::vector<Member> members_of(std::string_view json);
/// The last of that key.
std::optional<std::string_view> find_member(std::string_view json, std::string_view key);

/// As jsonb: keys once each and ordered, one way to write strings and numbers, and a space after `:` and `,`.
std::string normalized(std::string_view json);
/// The normal text of parts that are normal. Of equal keys the last counts.
std::string normal_array(const std::vector<std::string_view>& elements);
std::string normal_object(std::vector<Member> members);

/// Appends a JSON string with PostgreSQL's escapes.
void append_quoted(std::string& out, std::string_view text);

/// Bytes that are equal and ordered as jsonb values are. Requires: a normal text.
std::string order_key(std::string_view json);

}  // namespace howdah::json_text
