// What comes before rows are thrown away.
#pragma once
#include "exec/statements/statement_context.h"

namespace howdah {

/// Throws if the table is larger than `max_table_size_to_drop`. Otherwise, a Buffer passes its rows on.
void prepare_to_drop(const Table& table, StatementContext& context);

/// Throws if those of one partition are larger than `max_partition_size_to_drop`.
void require_small_partitions(const Table& table, const StoredParts& parts, const Settings& settings);

}  // namespace howdah
