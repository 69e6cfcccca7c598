#pragma once
#include <optional>

#include "exec/planner/plan.h"

namespace howdah {

/// The query that gives the one row of WITH TOTALS, if there is one. As in ClickHouse, that row rises through
/// subqueries, joins and unions: it is computed on, but never filtered, and the next grouping drops it.
std::optional<BoundQuery> totals_of(const BoundQuery& query);

}  // namespace howdah
