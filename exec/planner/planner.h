#pragma once
#include "exec/operators/operator.h"
#include "exec/planner/plan.h"
#include "exec/query_context.h"

namespace howdah {

/// Runs the query's subqueries, optimises its plan, and makes the operators whose chunks are its result.
/// If `metered`, the operator of each node is inside a Meter.
OperatorPointer plan_query(BoundQuery query, QueryContext& context, bool metered = false);

/// The whole result as one chunk, for small queries.
Chunk run_query(BoundQuery query, QueryContext& context);

/// Runs the subqueries of an expression that stands outside a plan, and gives what an Evaluator can compute.
ExpressionPointer resolve_subqueries(const ExpressionPointer& expression, QueryContext& context);

}  // namespace howdah
