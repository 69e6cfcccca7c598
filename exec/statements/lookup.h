#pragma once
#include <optional>

#include "exec/statements/outcome.h"
#include "exec/statements/statement_context.h"

namespace howdah {

/// Answers `SELECT columns FROM table WHERE key = value` straight from the table's index. Binding and planning it
/// would take several times as long as reading its few rows.
/// Nothing for any other query, or if many rows may match. The binder then takes it, and reports its errors.
std::optional<Outcome> look_up(const ast::Query& query, StatementContext& context);

/// A condition `column = value` that needs no binding.
struct KeyCondition {
    std::size_t column = 0;
    Vector key;
};

/// Nothing for any other condition. Columns may be qualified by `qualifier`.
std::optional<KeyCondition> key_condition_of(const ast::Expression& condition, const TableDefinition& table,
                                             std::string_view qualifier, const QueryContext& context);

}  // namespace howdah
