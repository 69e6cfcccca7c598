#include "sql/postgres_quoting.h"

#include <algorithm>
#include <array>

#include "sql/lexer.h"

namespace howdah {

static std::string in_double_quotes(std::string_view name) {
    std::string quoted = "\"";
    for (const char byte : name) {
        quoted.append(byte == '"' ? 2 : 1, byte);
    }
    return quoted + '"';
}

std::string quote_postgres_name(std::string_view name) {
    constexpr std::array reserved_by_postgres = {
        "all",        "array", "case", "cast",      "check", "column",   "constraint", "create",   "default",
        "desc",       "do",    "end",  "foreign",   "grant", "interval", "null",       "position", "primary",
        "references", "table", "time", "timestamp", "to",    "unique",   "user"};
    const bool is_plain = !name.empty() && name[0] > '9' &&
                          name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == std::string_view::npos;
    return is_plain && !is_clause_word(name) && std::ranges::count(reserved_by_postgres, name) == 0
               ? std::string(name)
               : in_double_quotes(name);
}

std::string with_postgres_quotes(std::string_view sql) {
    std::string text;
    std::size_t copied = 0;
    for (Token token = scan_token(sql, 0, {}); token.kind != TokenKind::end; token = scan_token(sql, token.end(), {})) {
        if (token.kind == TokenKind::quoted_name) {
            text.append(sql.substr(copied, token.offset - copied)).append(in_double_quotes(unquote(token, {})));
            copied = token.end();
        }
    }
    return text.append(sql.substr(copied));
}

}  // namespace howdah
