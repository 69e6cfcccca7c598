// The queries that views store.
#pragma once
#include <vector>

#include "exec/statements/statement_context.h"

namespace howdah {

/// The query with `database` before each table name that had none, so that it means the same wherever it is run.
/// A table that `snapshot` finds gets the database or schema that it lies in.
ast::QueryPtr qualify_tables(const ast::Query& query, const std::string& database, const Snapshot* snapshot = nullptr);

/// Whether it holds a `{name:Type}`.
bool has_query_parameters(const ast::Query& query);

/// The table whose inserts feed a materialized view: the leftmost that its query reads. Null if there is none.
/// Requires: the query's tables are qualified.
const ast::TableName* source_name(const ast::Query& query);

/// Makes `query_context` the one that a materialized view of `database` runs in, whoever inserts: it has default
/// settings, and sees the tables of `statement`.
void prepare_for_view(QueryContext& query_context, const StatementContext& statement, const Database& database);

/// Lets `query` find `rows` in place of its source.
void substitute_source(QueryContext& query_context, const ast::Query& query, const TableDefinition& table,
                       const Chunk& rows);

/// For each column of a view's query, the position of the target's column with that name. Throws if there is none, or
/// if the types do not convert.
std::vector<std::size_t> filled_columns(const Table& target, const BoundQuery& query);

/// Removes the results that neither the view nor its target has: those that `*` finds in a source that has grown.
void drop_later_columns(BoundQuery& query, const Table& view, const Table& target);

/// Throws if a materialized view that reads or fills the table, or is the table, no longer fits.
void check_dependent_views(const Table& table, bool has_new_query, StatementContext& context);

/// `error`, naming the view that it arose in, and without its place in the view's text.
Error within_view(const Error& error, const Table& view);

}  // namespace howdah
