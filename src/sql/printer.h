#pragma once
#include <string>
#include <string_view>

#include "sql/statement.h"

/// Syntax trees to text.
namespace howdah {

/// Canonical SQL on one line, which parses back to the same tree whatever the parser's options.
std::string to_sql(const ast::Name& name);
std::string to_sql(const ast::TableName& name);
std::string to_sql(const ast::TypeName& type);
std::string to_sql(const ast::Expression& expression);
std::string to_sql(const ast::Expressions& expressions);  ///< Joined with ", ".
std::string to_sql(const ast::Query& query);
std::string to_sql(const ast::Settings& settings);  ///< `a = 1, b = 'x'`.
std::string to_sql(const ast::Storage& storage);    ///< `ENGINE = MergeTree ORDER BY id`.
std::string to_sql(const ast::ColumnDeclaration& column);
std::string to_sql(const ast::IndexDeclaration& index);      ///< `INDEX name a TYPE minmax GRANULARITY 1`.
std::string to_sql(const ast::CheckDeclaration& check);      ///< `CONSTRAINT name CHECK a > 0`.
std::string to_sql(const std::vector<ast::TtlRule>& rules);  ///< Without the word TTL.
std::string to_sql(const ast::OrderItem& item);
std::string to_sql(const ast::Window& window);  ///< Without its parentheses.
std::string to_sql(const ast::AlterCommand& command);
std::string to_sql(const ast::CreateDatabase& create);

enum class SqlLayout : std::uint8_t {
    one_line,
    multi_line,  ///< A line for each column and clause, as SHOW CREATE gives it.
};
std::string to_sql(const ast::CreateTable& create, SqlLayout layout = SqlLayout::one_line);
std::string to_sql(const ast::CreateView& create, SqlLayout layout = SqlLayout::one_line);

/// `name` as it must be written in SQL: in backquotes unless it is a plain word that is not reserved.
std::string quote_identifier(std::string_view name);

/// `text` as a string literal.
std::string quote_string(std::string_view text);

/// ClickHouse's name for the result column of `expression`: its alias, or text such as `plus(a, 1)` and `count()`.
std::string column_name(const ast::Expression& expression);

/// PostgreSQL's name for it: its alias, the name of its column, function or type, or else `?column?`.
std::string postgres_column_name(const ast::Expression& expression);

}  // namespace howdah
