#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "sql/parser.h"

namespace howdah {

enum class TokenKind : std::uint8_t {
    end,
    word,  ///< A keyword or a name: only the grammar can tell which.
    quoted_name,
    number,
    string,
    parameter,
    symbol,
    unterminated,  ///< A string, name or comment that is never closed.
};

struct Token {
    TokenKind kind = TokenKind::end;
    std::string_view text;  ///< As written, quotes included.
    std::size_t offset = 0;

    std::size_t end() const { return offset + text.size(); }

    /// Whether this is the symbol `spelling`, or the word `spelling` in any case. `spelling` is in upper case.
    bool is(std::string_view spelling) const;
};

/// The first token at or after `offset`, past spaces and comments. It keeps no state and never throws, so a parser may
/// look ahead freely, even into an INSERT's data.
Token scan_token(std::string_view sql, std::size_t offset, ParserOptions options);

/// The content of a string or quoted name, with escapes resolved.
std::string unquote(const Token& token, ParserOptions options);

/// Whether a word can never be a column's name without quotes.
bool is_reserved_word(std::string_view word);

/// Whether a word can follow an expression or a table, so that it is an alias only after AS.
bool is_clause_word(std::string_view word);

/// The words for which `is_clause_word` holds, in upper case.
std::vector<std::string_view> keywords();

}  // namespace howdah
