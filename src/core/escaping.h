// The ways in which text is written inside other text.
#pragma once
#include <string>
#include <string_view>

namespace howdah {

/// ClickHouse's escapes: \b, \f, \n, \r, \t, \0, and a backslash before a backslash or `quote`.
void append_with_backslashes(std::string& out, std::string_view text, char quote = '\'');
/// The same between quotes: `'it\'s'`.
std::string quote_with_backslashes(std::string_view text, char quote = '\'');
/// Undoes ClickHouse's escapes, \xHH among them. An unknown escape keeps its backslash.
void append_without_backslashes(std::string& out, std::string_view text);

/// A JSON string, with its quotes.
void append_json_string(std::string& out, std::string_view text);

/// A user's text for a message: between double quotes, cut if it is long, and with bytes that are not text as \xHH.
std::string quote_for_message(std::string_view text);

}  // namespace howdah
