#pragma once
#include <optional>

#include "sql/operators.h"
#include "sql/statement.h"
#include "sql/token_cursor.h"

/// The rules that the parser's files share. Each reads one thing at the cursor and leaves the cursor after it; one
/// that returns an optional reads nothing if its thing does not start there. No rule backtracks.
namespace howdah::grammar {

using StatementNode = decltype(ast::Statement::node);

// parser.cpp
ast::Statement statement(TokenCursor& in);

// parse_expression.cpp
ast::ExpressionPtr expression(TokenCursor& in);
/// An expression whose operators bind at least as tightly as `loosest`.
ast::ExpressionPtr operation(TokenCursor& in, Precedence loosest);
/// An expression and perhaps `AS name`.
ast::ExpressionPtr aliased_expression(TokenCursor& in);
/// `AS name`, or a bare name that starts no clause.
std::optional<ast::Name> alias(TokenCursor& in);
ast::ExpressionPtr make_cast(ast::ExpressionPtr operand, ast::TypeName type, std::size_t offset);

// parse_literal.cpp
/// A string, a number with its sign, NULL, TRUE or FALSE.
std::optional<ast::Literal> literal(TokenCursor& in);
std::uint64_t whole_number(TokenCursor& in);
/// Whether it is digits, INF or NAN.
bool is_number(const Token& token);
/// Requires: the token is of the kind `number`.
ast::Literal number_literal(const Token& token);
/// `$1`.
ast::ExpressionPtr parameter(TokenCursor& in);

// parse_star.cpp
bool at_star(const TokenCursor& in);
/// `*` or `COLUMNS(...)` after its `qualifier`, with EXCEPT, REPLACE and APPLY.
ast::ExpressionPtr star(TokenCursor& in, ast::Names qualifier, std::size_t offset);

// parse_call.cpp
/// The parentheses after a function's name, and what may follow them.
ast::ExpressionPtr call(TokenCursor& in, const ast::Name& function);
/// `(a, b)` or `()`.
ast::Expressions argument_list(TokenCursor& in);
/// CASE, INTERVAL or a literal such as `DATE '...'`. Null if none starts here.
ast::ExpressionPtr keyword_form(TokenCursor& in);

// parse_window.cpp
/// A window's name, or its definition in parentheses.
ast::Window window(TokenCursor& in);
/// What follows a call's arguments, among which `order_by` stood. Null if there is nothing.
std::shared_ptr<const ast::CallClauses> call_clauses(TokenCursor& in, std::vector<ast::OrderItem> order_by);

// parse_type.cpp
ast::TypeName type_name(TokenCursor& in);

// parse_query.cpp
/// An expression and perhaps an alias, with or without AS.
ast::ExpressionPtr select_item(TokenCursor& in);
/// `ORDER BY ...`, or none.
std::vector<ast::OrderItem> order_by_clause(TokenCursor& in);
/// What follows WITH.
void with_clause(TokenCursor& in, ast::Query& query);
bool at_query(const TokenCursor& in);
bool at_set_operator(const TokenCursor& in);
ast::QueryPtr query(TokenCursor& in);
/// The rest of a query whose first term, in parentheses, has been read.
ast::QueryPtr query_after(TokenCursor& in, ast::QueryPtr first);
ast::QueryPtr parenthesized_query(TokenCursor& in);

// parse_group_by.cpp
/// `GROUP BY ...` and `WITH TOTALS`, `WITH ROLLUP` or `WITH CUBE`, or none of them.
void group_by_clause(TokenCursor& in, ast::Select& select);

// parse_from.cpp
ast::TableName table_name(TokenCursor& in);
ast::TableReference table_reference(TokenCursor& in);
/// What follows FROM.
void from_clause(TokenCursor& in, ast::Select& select);
/// `name`, or `nested.name` as one name.
ast::Name dotted_column(TokenCursor& in);
/// `(a, b)`.
ast::Names column_list(TokenCursor& in);

// parse_session.cpp
ast::Setting setting(TokenCursor& in);
/// `SETTINGS a = 1, ...`, or none.
ast::Settings settings_clause(TokenCursor& in);
/// A string, a number or a word, as text.
std::string setting_value(TokenCursor& in);
std::optional<StatementNode> session_statement(TokenCursor& in);

// parse_write.cpp
std::optional<StatementNode> write_statement(TokenCursor& in);
/// Whether an INSERT, UPDATE or DELETE is next, perhaps after WITH.
bool at_write(const TokenCursor& in);
/// A table of WITH that is made by such a statement, in parentheses.
void writing_table(TokenCursor& in, ast::CommonTable& table);
std::vector<ast::Assignment> assignments(TokenCursor& in);
/// `(name [value], ...)`, of COPY and EXPLAIN.
ast::Settings option_list(TokenCursor& in);

// parse_locking.cpp
/// `FOR UPDATE` and its like, or none.
std::vector<ast::Locking> locking_clauses(TokenCursor& in);
/// LOCK TABLE and SET CONSTRAINTS.
std::optional<StatementNode> locking_statement(TokenCursor& in);

// parse_create.cpp
std::optional<StatementNode> create_statement(TokenCursor& in);
/// The table that a definition or an upkeep statement is about.
ast::TableName target_table(TokenCursor& in);
ast::Name target_database(TokenCursor& in);
ast::ColumnDeclaration column_declaration(TokenCursor& in);
/// What follows a column's name. The type may be absent.
void column_properties(TokenCursor& in, ast::ColumnDeclaration& column);
/// These start after PROJECTION, INDEX, CONSTRAINT and TTL.
ast::ProjectionDeclaration projection_declaration(TokenCursor& in);
ast::IndexDeclaration index_declaration(TokenCursor& in);
ast::CheckDeclaration check_declaration(TokenCursor& in);
std::vector<ast::TtlRule> ttl_rules(TokenCursor& in);

// parse_alter.cpp
std::optional<StatementNode> alter_statement(TokenCursor& in);
std::optional<ast::Partition> in_partition(TokenCursor& in);
std::optional<ast::NamePattern> name_pattern(TokenCursor& in);

// parse_schema_change.cpp
bool accept_schema_change(TokenCursor& in, ast::AlterCommand& command);

// parse_postgres.cpp
std::optional<StatementNode> postgres_definition(TokenCursor& in);

// parse_backup.cpp
std::optional<StatementNode> backup_statement(TokenCursor& in);

// parse_cursor.cpp
std::optional<StatementNode> cursor_statement(TokenCursor& in);

// parse_listing.cpp
/// After SHOW.
std::optional<StatementNode> listing(TokenCursor& in);

// parse_dictionary.cpp
std::optional<StatementNode> dictionary_statement(TokenCursor& in);

// parse_access.cpp
std::optional<StatementNode> access_statement(TokenCursor& in);

}  // namespace howdah::grammar
