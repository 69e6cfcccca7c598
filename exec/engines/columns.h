// A table's columns by name, and the expressions that are stored over them.
#pragma once
#include <cstddef>
#include <optional>

#include "catalog/definitions.h"
#include "exec/expression.h"

namespace howdah {

/// An unquoted name matches exactly or, failing that, the one name that differs only by case.
std::optional<std::size_t> find_column_position(const TableDefinition& table, const ast::Name& name);
/// Throws undefined_column, suggesting the nearest.
std::size_t column_position(const TableDefinition& table, const ast::Name& name);

/// Binds a key or a default under default settings, so that it means the same to every connection.
ExpressionPointer bind_stored(const ast::Expression& expression, const Schema& columns, const Type* expected = nullptr);

/// What a table's expressions are bound under: the defaults, with PostgreSQL's meaning if it is Postgres-style.
Settings stored_settings(const TableDefinition& table);

/// The same over a table's columns, with its ALIAS columns replaced by what they stand for.
ExpressionPointer bind_stored(const ast::Expression& expression, const TableDefinition& table,
                              const Type* expected = nullptr);
/// As that, but it may draw from sequences and name the user, since `statement` evaluates it.
ExpressionPointer bind_in_statement(const ast::Expression& expression, const TableDefinition& table,
                                    const QueryContext& statement, const Type* expected = nullptr);
ExpressionPointer bind_stored_condition(const ast::Expression& expression, const TableDefinition& table);
/// An ALIAS or EPHEMERAL column has a place in the parts, but holds nothing. This replaces each ALIAS by its
/// expression, and throws if an EPHEMERAL one is read.
ExpressionPointer expand_aliases(const ExpressionPointer& expression, const TableDefinition& table);
/// What a column of the table's layout holds that comes after the table's own.
ExpressionPointer bind_layout_expression(const TableDefinition& table, std::size_t column);

ExpressionPointer column_at(const TableDefinition& table, std::size_t column);
bool reads_any(const Expression& expression, const std::vector<std::size_t>& columns);
/// Whether the expression, as written and as bound, gives the same for a row at any time.
bool is_deterministic(const ast::Expression& written, const Expression& bound);
/// Whether the column decides where a row lies.
bool is_key_column(const TableDefinition& table, std::size_t column);
/// False for ALIAS and EPHEMERAL columns.
bool is_stored(const ColumnDefinition& column);

/// `DEFAULT`, `MATERIALIZED`, `ALIAS`, `EPHEMERAL` or nothing.
std::string_view default_keyword(ast::DefaultKind kind);

/// The column's DEFAULT, or else its type's, converted to its type. Bind it anew for each statement, since that is
/// when `now()` reads the clock. `nextval` works only given the `statement`. In a Postgres-style table the result
/// may be NULL where the column may not.
ExpressionPointer bind_default(const TableDefinition& table, std::size_t column,
                               const QueryContext* statement = nullptr);

struct BoundDefault {
    std::size_t column = 0;
    ExpressionPointer value;
};
/// The DEFAULT and MATERIALIZED expressions, each after those that it reads. Throws if they form a circle.
std::vector<BoundDefault> bind_defaults_in_order(const TableDefinition& table, const QueryContext* statement = nullptr);

}  // namespace howdah
