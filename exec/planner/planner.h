#pragma once
#include <string>
#include <vector>

#include "exec/operators/operator.h"
#include "exec/planner/plan.h"
#include "exec/query_context.h"

namespace howdah {

/// Runs the query's subqueries, optimises its plan, and makes the operators whose chunks are its result.
OperatorPointer plan_query(BoundQuery query, QueryContext& context);

/// The whole result as one chunk, for small queries.
Chunk run_query(BoundQuery query, QueryContext& context);

/// Runs the subqueries of an expression that stands outside a plan, and gives what an Evaluator can compute.
ExpressionPointer resolve_subqueries(const ExpressionPointer& expression, QueryContext& context);

/// The lines of EXPLAIN.
std::vector<std::string> explain_query(BoundQuery query, QueryContext& context);

}  // namespace howdah
