#pragma once
#include "catalog/definitions.h"

namespace howdah {

/// The catalog's MergeRuleMaker. It adds to storage's own rules those that run aggregate functions.
MergeRulePtr make_table_rule(const TableDefinition& table);

}  // namespace howdah
