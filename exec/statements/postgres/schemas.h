// Schemas, and what PostgreSQL keeps about a database.
#pragma once
#include "exec/statements/statement_context.h"
#include "sql/ddl.h"

namespace howdah::postgres {

/// The schema or the database of this name, once the user is found to own it.
DatabasePtr owned_holder(ddl::ObjectKind kind, const ast::Name& name, StatementContext& context);
/// PostgreSQL's views follow it.
void rename_database(const Database& database, const std::string& name, StatementContext& context);
void alter_holder(const ddl::AlterObject& alter, StatementContext& context);
void drop_schema(const ast::Name& name, const ddl::Drop& drop, StatementContext& context);
void drop_extension(const ast::Name& name, bool if_exists, StatementContext& context);

}  // namespace howdah::postgres
