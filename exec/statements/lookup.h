#pragma once
#include <optional>

#include "exec/statements/outcome.h"
#include "exec/statements/statement_context.h"

namespace howdah {

/// Answers `SELECT columns FROM table WHERE key = value` straight from the table's index. Binding and planning it
/// would take several times as long as reading its few rows.
/// Nothing for any other query, or if many rows may match. The binder then takes it, and reports its errors.
std::optional<Outcome> look_up(const ast::Query& query, StatementContext& context);

}  // namespace howdah
