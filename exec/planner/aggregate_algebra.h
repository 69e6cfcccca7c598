#pragma once
#include "exec/planner/column_ids.h"
#include "exec/planner/plan.h"

namespace howdah {

/// Moves work from each row to each group, throughout a plan: keys that other keys determine are computed after
/// grouping, and `sum(x + c)` becomes `sum(x) + c * count()`.
Plan simplify_aggregates(Plan plan, ColumnIds& ids);

}  // namespace howdah
