#pragma once
#include "exec/planner/plan.h"

namespace howdah {
struct QueryContext;

/// The conditions that `condition`, which may be null, joins by AND.
Expressions conjuncts_of(const ExpressionPointer& condition);
/// Their conjunction, or null if there are none.
ExpressionPointer conjunction_of(Expressions conditions);

/// Moves each condition as far towards the scans as its meaning allows, and orders the joins that it passes.
Plan push_conditions(Plan plan, QueryContext& context);
/// The same, but it leaves the joins as they are written, and reads no table.
Plan push_conditions_in_order(Plan plan);

}  // namespace howdah
