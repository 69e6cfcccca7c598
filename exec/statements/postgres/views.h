// PostgreSQL's views and materialized views. A view holds its query as text, and `needs` what that names.
#pragma once
#include <vector>

#include "exec/statements/statement_context.h"

namespace howdah::postgres {

/// Whether it is a materialized view that only REFRESH fills, or a view whose query has PostgreSQL's meaning.
bool makes_postgres_view(const ast::CreateView& create, StatementContext& context);
void create_view(const ast::CreateView& create, StatementContext& context);

/// The Postgres-style tables that a ClickHouse view reads. Requires: the query's tables are qualified.
std::vector<ObjectId> postgres_tables_in(const ast::Query& query, StatementContext& context);

/// The views of `table` that fail, or give other columns, now that it has changed.
std::vector<TablePtr> unfit_views(ObjectId table, StatementContext& context);
/// Throws feature_not_supported, saying `fault`, if there are any.
void require_fitting_views(ObjectId table, std::string_view fault, StatementContext& context);

/// Gives the views that need a table or a type the name that it has now, in place of the one it had `before`.
void repoint_views(ObjectId moved, const Snapshot& before, StatementContext& context);

}  // namespace howdah::postgres
