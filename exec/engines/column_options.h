// The CODEC and INDEX clauses of a MergeTree table.
#pragma once
#include <vector>

#include "catalog/definitions.h"
#include "exec/table_source.h"

namespace howdah {

/// Checks both, and gives what they ask of the parts' columns.
std::vector<ColumnOptions> column_options(const TableDefinition& definition);

/// One for each element of each INDEX.
std::vector<TableIndex> bind_skip_indexes(const TableDefinition& definition);

}  // namespace howdah
