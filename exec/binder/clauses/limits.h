// LIMIT and OFFSET in all their forms.
#pragma once
#include "exec/binder/expression_binder.h"

namespace howdah::binder {

/// Adds a limit, for each value of `by`, to a plan whose rows are in `order`.
/// Ties, and on ClickHouse's terms counts from the end and fractions of all rows, are filters on a window.
void add_limit(Plan& plan, const ast::Limit& limit, Expressions by, const std::vector<OrderKey>& order,
               ExpressionBinder& binder, const Environment& environment);

}  // namespace howdah::binder
