// What may give another answer each time, as `rand()` and `nextval` do. Unlike `is_deterministic`, it sees subqueries.
#pragma once
#include "exec/planner/plan.h"

namespace howdah {

using ExpressionTest = std::function<bool(const Expression&)>;

/// Whether `test` holds for any part of any node's expressions.
bool any_part(Plan& plan, const ExpressionTest& test);
/// The same, or of a result.
bool any_part(BoundQuery query, const ExpressionTest& test);

bool is_volatile(const Expression& expression);
bool is_volatile(const BoundQuery& query);

}  // namespace howdah
