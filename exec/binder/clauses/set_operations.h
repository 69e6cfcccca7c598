// UNION, INTERSECT and EXCEPT.
#pragma once
#include "exec/binder/binding.h"

namespace howdah::binder {

/// Joins the bound `terms` of `query` by its operators. Requires: they have equally many columns.
BoundQuery combine_terms(const ast::Query& query, std::vector<BoundQuery> terms, const Environment& environment);

}  // namespace howdah::binder
