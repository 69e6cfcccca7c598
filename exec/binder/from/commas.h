// In PostgreSQL, a comma binds less tightly than JOIN: `a, b JOIN c` is `a, (b JOIN c)`. ClickHouse goes from the left.
#pragma once
#include "sql/query.h"

namespace howdah::binder {

using JoinSteps = decltype(ast::Select::joins);

/// Adds those parentheses where they can change the rows. Elsewhere they would only narrow the planner's choice.
JoinSteps grouped_between_commas(const JoinSteps& steps);

}  // namespace howdah::binder
