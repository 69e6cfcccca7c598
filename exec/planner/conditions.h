#pragma once
#include "exec/planner/plan.h"

namespace howdah {

/// The conditions that `condition`, which may be null, joins by AND.
Expressions conjuncts_of(const ExpressionPointer& condition);
/// Their conjunction, or null if there are none.
ExpressionPointer conjunction_of(Expressions conditions);

/// Moves each condition as far towards the scans as its meaning allows. Tables joined by commas are put in an order in
/// which each is tied to those before it, where there is one.
Plan push_conditions(Plan plan);

}  // namespace howdah
