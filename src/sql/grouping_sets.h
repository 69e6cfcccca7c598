#pragma once
#include "sql/query.h"

namespace howdah::ast {

/// The sets that GROUP BY, ROLLUP or CUBE makes of `keys` keys, the fullest first. Requires: `kind` is not `sets`.
std::vector<GroupingSet> grouping_sets_of(GroupingKind kind, std::size_t keys);

/// Throws program_limit_exceeded if one GROUP BY cannot have so many.
void check_grouping_set_count(std::size_t count);

}  // namespace howdah::ast
