#pragma once
#include "catalog/definitions.h"

namespace howdah {

/// Requires: the table is a CoalescingMergeTree.
MergeRulePtr coalescing_rule(const TableDefinition& table);

}  // namespace howdah
