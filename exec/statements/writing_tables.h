// The tables of WITH that an INSERT, UPDATE or DELETE makes.
#pragma once
#include <optional>

#include "exec/statements/statement_context.h"
#include "sql/statement.h"

namespace howdah {

/// Whether the statement's own WITH has any.
bool has_writing_tables(const ast::Statement& statement);

/// Runs them in their order, and gives the statement without the writes. From here on `context` has their rows
/// among its shared tables, and reads all other tables as they were before, as in PostgreSQL.
ast::Statement run_writing_tables(ast::Statement statement, StatementContext& context);

}  // namespace howdah
