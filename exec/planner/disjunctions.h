// What can be learnt from conditions of the form `(a AND b) OR (a AND c)`, which would otherwise wait for all tables.
#pragma once
#include "exec/planner/plan.h"

namespace howdah {

/// The same conditions, with what all branches of an OR share taken out of it: `a`, and `b OR c`.
Expressions factor_disjunctions(const Expressions& conditions);

/// Weaker conditions on `columns` alone that follow from the ORs among `conditions`.
Expressions implied_conditions(const Expressions& conditions, const ColumnSet& columns);

}  // namespace howdah
