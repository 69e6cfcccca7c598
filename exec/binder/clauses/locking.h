// SELECT ... FOR UPDATE and its weaker forms.
#pragma once
#include "exec/binder/expression_binder.h"

namespace howdah::binder {

/// Runs `plan`, which is the SELECT's but for its LIMIT, and locks its rows in their order until the limit has enough.
/// The plan then only gives those rows, with the columns that `results` read. While describing, it only checks.
void lock_selected_rows(const ast::Select& select, Plan& plan, const Expressions& results, const Scope& scope,
                        ExpressionBinder& binder, const Environment& environment);

}  // namespace howdah::binder
