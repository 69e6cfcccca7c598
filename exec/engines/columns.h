// A table's columns by name, and the expressions that are stored over them.
#pragma once
#include <cstddef>
#include <optional>

#include "catalog/definitions.h"
#include "exec/expression.h"

namespace howdah {

/// An unquoted name matches exactly or, failing that, the one name that differs only by case.
std::optional<std::size_t> find_column_position(const TableDefinition& table, const ast::Name& name);
/// Throws undefined_column, suggesting the nearest.
std::size_t column_position(const TableDefinition& table, const ast::Name& name);

/// Binds a key or a default under default settings, so that it means the same to every connection.
ExpressionPointer bind_stored(const ast::Expression& expression, const Schema& columns, const Type* expected = nullptr);

/// The column's DEFAULT, or else its type's, converted to its type. Bind it anew for each statement, since that is
/// when `now()` reads the clock.
ExpressionPointer bind_default(const TableDefinition& table, std::size_t column);

}  // namespace howdah
