#pragma once
#include "exec/expression.h"
#include "sql/expression.h"

namespace howdah::binder {

/// A constant of ClickHouse's type for the literal: the narrowest integer that holds it, else Float64.
/// Where a float would lose digits that the `expected` type keeps, it is a Decimal instead.
ExpressionPointer bind_literal(const ast::Literal& literal, const Type* expected);

}  // namespace howdah::binder
