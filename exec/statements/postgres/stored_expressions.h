// The expressions that a Postgres-style table stores: defaults, checks, and the keys and predicates of indexes.
#pragma once
#include <vector>

#include "exec/statements/statement_context.h"

namespace howdah::postgres {

/// The form that is stored, which means the same under any `search_path`: columns go by their exact names, sequences
/// by their OIDs, and enums without their schemas.
ast::ExpressionPtr stored_form(const ast::ExpressionPtr& written, const TableDefinition& table,
                               StatementContext& context);

/// All of them. Some are null.
std::vector<ast::ExpressionPtr*> stored_expressions(TableDefinition& table);

/// The names of the columns that it reads, each once. Null reads none.
std::vector<std::string> columns_read(const ast::ExpressionPtr& stored);

void rename_column_in(TableDefinition& table, const std::string& from, const std::string& to);
void rename_type_in(TableDefinition& table, const std::string& from, const std::string& to);

/// Throws unless it gives the same for a row at any time. `role` begins the message.
void require_immutable(const ast::Expression& stored, const TableDefinition& table, std::string_view role);

}  // namespace howdah::postgres
