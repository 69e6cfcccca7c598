#pragma once
#include "catalog/definitions.h"

namespace howdah {

/// The merge rule for OPTIMIZE with DEDUPLICATE or CLEANUP. Null if it has neither.
MergeRulePtr optimize_rule(const ast::Optimize& optimize, const Table& table);

}  // namespace howdah
