// The names of tables and types in a view's text. They are written in full, and follow what they name.
#pragma once
#include <vector>

#include "exec/statements/statement_context.h"

namespace howdah::postgres {

/// The query with names that no later table or schema can hide. Adds what they name to `needs`.
ast::QueryPtr with_full_names(const ast::Query& query, std::vector<ObjectId>& needs, StatementContext& context);

/// The Postgres-style tables that a ClickHouse view reads. Requires: the query's tables are qualified.
std::vector<ObjectId> postgres_tables_in(const ast::Query& query, StatementContext& context);

/// Gives the views that need a table or a type the name that it has now, in place of the one it had `before`.
void repoint_views(ObjectId moved, const Snapshot& before, StatementContext& context);
/// The same for all that lies in a renamed schema or database.
void repoint_views_into(const Database& holder, const Snapshot& before, StatementContext& context);

}  // namespace howdah::postgres
