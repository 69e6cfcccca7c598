// What an INSERT's rows come from, and which columns they fill.
#pragma once
#include <cstddef>
#include <vector>

#include "exec/statements/statement_context.h"
#include "sql/statement.h"

namespace howdah {

/// The statement's VALUES or query as a query that has its WITH. Requires: it has one, and no formatted data.
ast::QueryPtr source_with_common_tables(const ast::Insert& insert);

/// The positions of the columns that the statement gives values. For a Postgres-style table, VALUES without a list of
/// columns may stop short of the last.
std::vector<std::size_t> inserted_columns(const ast::Insert& insert, const Table& table, const Settings& settings);

/// Binds the query of an insert into a Postgres-style table, and adds the defaults of the last columns if it stops
/// short of them. The statement's settings then convert values by PostgreSQL's rules.
BoundQuery bind_for_row_table(const ast::QueryPtr& select, std::span<const Type> types, const ast::Insert& insert,
                              const TablePtr& table, StatementContext& context);

/// Makes the statement's settings PostgreSQL's, unless its VALUES read a ClickHouse table.
void choose_meaning_of_values(const ast::ValueRows& values, const ast::Insert& insert, QueryContext& context);

}  // namespace howdah
