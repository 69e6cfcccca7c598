#pragma once
#include "exec/expression.h"
#include "sql/expression.h"

namespace howdah::binder {

/// A constant of ClickHouse's type for the literal: the narrowest integer that holds it, else Float64.
/// Where a float would lose digits that the `expected` type keeps, it is a Decimal instead.
/// Under PostgreSQL's meaning a number is an Int32, an Int64 or else a Decimal.
ExpressionPointer bind_literal(const ast::Literal& literal, const Type* expected, bool postgres_meaning);

}  // namespace howdah::binder
