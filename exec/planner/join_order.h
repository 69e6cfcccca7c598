#pragma once
#include <vector>

#include "exec/planner/estimates.h"

namespace howdah {

/// The inner join of `tables` under `conditions`. Again and again it joins the two that give the fewest rows, and holds
/// the smaller. Small tables keep the written order, but for avoiding cross joins, and so do their rows.
Plan join_in_order(std::vector<Plan> tables, const Expressions& conditions, Estimator& estimator);

/// Reverses an outer join if the side that it would hold is much the larger.
void choose_held_side(Plan& join, Estimator& estimator);

}  // namespace howdah
