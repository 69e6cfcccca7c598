#include "exec/shown_statement.h"

#include <algorithm>
#include <array>

#include "core/ascii.h"
#include "core/text.h"
#include "sql/lexer.h"

namespace howdah {

/// Whether it calls a table function that takes a password, be it one that Howdah lacks.
static bool may_pass_password(std::string_view sql, ParserOptions options) {
    constexpr std::array<std::string_view, 6> functions = {"mysql",  "postgresql",   "mongodb",
                                                           "remote", "remotesecure", "s3"};
    const std::string lower = ascii_lower(sql);
    if (std::ranges::none_of(functions, [&](std::string_view name) { return lower.find(name) != std::string::npos; })) {
        return false;
    }
    for (Token token = scan_token(lower, 0, options); token.kind != TokenKind::end;) {
        const Token next = scan_token(lower, token.end(), options);
        if (next.is("(") &&
            std::ranges::count(functions, token.kind == TokenKind::quoted_name ? unquote(token, options)
                                                                               : std::string(token.text)) > 0) {
            return true;
        }
        token = next;
    }
    return false;
}

bool may_hold_password(const ast::Statement& statement) {
    if (const auto* create = statement.as<ast::CreateDatabase>()) {
        return create->engine && !create->engine->arguments.empty();
    }
    if (const auto* create = statement.as<ast::CreateTable>()) {
        return create->storage.engine && create->storage.engine->text.ends_with("SQL");  // MySQL and PostgreSQL.
    }
    if (const auto* create = statement.as<ast::CreateDictionary>()) {
        return std::ranges::any_of(create->source.options, [](const auto& option) {
            return equal_ignoring_case(option.name.text, "password");
        });
    }
    return statement.as<ast::CreateRole>() != nullptr || statement.as<ast::AlterRole>() != nullptr;
}

std::string_view kind_of(const ast::Statement& statement) {
    if (statement.as<ast::SelectStatement>() != nullptr) {
        return "Select";
    }
    if (statement.as<ast::Insert>() != nullptr) {
        return "Insert";
    }
    return statement.as<ast::AlterTable>() != nullptr ? "Alter" : "Other";
}

std::string shown_text(const ast::Statement& statement, std::string_view sql, ParserOptions options) {
    constexpr std::size_t max_bytes = 1024;
    std::string text(sql.substr(statement.offset, std::min(statement.length, max_bytes)));
    if (may_hold_password(statement) || may_pass_password(text, options)) {
        return "<a statement that may hold a password>";
    }
    while (!is_valid_utf8(text)) {
        text.pop_back();
    }
    return text;
}

}  // namespace howdah
