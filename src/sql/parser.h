#pragma once
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sql/statement.h"

/// Text to syntax trees. Each function throws an Error that points at its place: syntax_error, statement_too_complex
/// past `ast::max_nesting`, or feature_not_supported for SQL that is recognised and not built. Trees own their text.
namespace howdah {

using SettingValues = std::map<std::string, std::string, std::less<>>;

struct ParserOptions {
    /// Whether a backslash in '...' is a plain character, as in PostgreSQL, or an escape, as in ClickHouse.
    bool standard_conforming_strings = false;
    /// If set, its `param_NAME` is the value of `{NAME:Type}`.
    const SettingValues* settings = nullptr;
};

/// The statements between semicolons. Empty ones are left out, so a text of comments alone gives none.
std::vector<ast::Statement> parse_statements(std::string_view sql, ParserOptions options = {});

/// These read the whole of `sql` as one thing. What the printer wrote reads back the same under any options.
ast::Statement parse_statement(std::string_view sql, ParserOptions options = {});
ast::QueryPtr parse_query(std::string_view sql, ParserOptions options = {});
ast::ExpressionPtr parse_expression(std::string_view sql, ParserOptions options = {});
ast::TypeName parse_type_name(std::string_view sql, ParserOptions options = {});
ast::TableName parse_table_name(std::string_view sql, ParserOptions options = {});

}  // namespace howdah
