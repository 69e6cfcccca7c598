// The columns of a Postgres-style table. Each `change` takes the table, locked for defining, and stores the result.
#pragma once
#include <optional>

#include "exec/statements/statement_context.h"
#include "sql/ddl.h"

namespace howdah::postgres {

/// Nullable. Nothing if PostgreSQL has no type of this name, and the database has none either.
std::optional<Type> find_column_type(const ast::TypeName& name, StatementContext& context);

/// The column without its default, which may need the others.
ColumnDefinition declared_column(const ddl::Column& column, StatementContext& context);
/// Gives a column of `definition` its default, and the sequence that it may need, which is named after `table`.
void define_column_value(const ddl::Column& column, std::size_t position, const Table& table,
                         TableDefinition& definition, StatementContext& context);

void change(const ddl::AddColumn& add, const Table& table, StatementContext& context);
void change(const ddl::DropColumn& drop, const Table& table, StatementContext& context);
void change(const ddl::RenameColumn& rename, const Table& table, StatementContext& context);
void change(const ddl::SetColumnType& set, const Table& table, StatementContext& context);
void change(const ddl::SetDefault& set, const Table& table, StatementContext& context);
void change(const ddl::SetNotNull& set, const Table& table, StatementContext& context);
void change(const ddl::DropExpression& drop, const Table& table, StatementContext& context);
void change(const ddl::ChangeIdentity& identity, const Table& table, StatementContext& context);

}  // namespace howdah::postgres
