// Storing the definition of a Postgres-style table, and bringing its rows along.
#pragma once
#include "exec/statements/statement_context.h"

namespace howdah::postgres {

/// Checks the columns, lays them out, and works out what the table `needs`.
void complete_table(TableDefinition& definition);

/// For a change that leaves each column's name and type alone. Here and below, the table is locked for defining.
TablePtr store_table(const Table& table, TableDefinition definition, StatementContext& context);

/// An expression for each column of the table, which reads that column.
Expressions all_columns(const TableDefinition& table);

/// Gives each column of `definition` the result of its one of `values`, which read the old columns and have the new
/// ones' types but for NULL. Columns that stay as they are, under any name, are hard-linked.
/// Throws not_null_violation. Other constraints are the caller's to validate.
TablePtr rewrite_table(const Table& table, TableDefinition definition, const Expressions& values,
                       StatementContext& context);

/// The enum that a type is, or is an array of. Null if there is none.
const DeclaredName* enum_of(const Type& type);

/// Columns for the results of a query: nullable, and of the types that they travel as.
std::vector<ColumnDefinition> columns_for(const Schema& results, const ast::Names& names);

}  // namespace howdah::postgres
