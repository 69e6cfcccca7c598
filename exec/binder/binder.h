// From syntax to meaning: resolves names, chooses functions and settles every type.
#pragma once
#include "exec/planner/plan.h"
#include "exec/query_context.h"

namespace howdah {

// TO BE WRITTEN FIRST by `sql`, with the syntax tree's real names (statements and catalog users depend on it):
//
// BoundQuery bind_query(const ast::Query&, QueryContext&, std::span<const Type> expected = {});
//     `expected` types untyped parameters in the select list of INSERT ... SELECT.
// ExpressionPointer bind_expression(const ast::Expression&, const Schema& columns, QueryContext&, const Type* expected
// = nullptr);
//     Over the columns of one table (keys, defaults, mutations) or none (VALUES); a column's id is its position.
//     `expected` types an untyped parameter, and lets a numeric literal keep all its digits for a Decimal; it does not
//     cast.
// Type bind_type(const ast::TypeName&);

}  // namespace howdah
