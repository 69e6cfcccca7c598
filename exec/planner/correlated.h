#pragma once
#include <cstddef>

#include "exec/planner/plan.h"
#include "exec/query_context.h"

namespace howdah {

/// A correlated subquery as a function of its arguments, which runs one decorrelated query for each chunk of them.
/// `number` tells it from the statement's others. Requires: no subquery is left in `query` or in the arguments.
ExpressionPointer make_correlated_call(const Expression& subquery, BoundQuery query, std::size_t number,
                                       QueryContext& context);

/// Whether any part of it is such a call. Those want few and large chunks.
bool has_correlated_call(const Expression& expression);

/// What stands for a scalar subquery of several rows. It fails only if a row reaches it.
ExpressionPointer make_second_row_failure(const Type& type);

}  // namespace howdah
