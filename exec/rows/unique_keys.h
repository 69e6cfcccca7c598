// Unique keys are checked after their rows are written: by then each key is locked, and must have just one row.
#pragma once
#include <optional>
#include <vector>

#include "exec/rows/row_table.h"

namespace howdah {

/// One of the keys with these hashes that several of the latest rows have, as `key_text` shows it.
std::optional<std::string> find_duplicate(const RowTable& table, const RowIndex& index, std::vector<KeyHash> keys,
                                          Transaction& transaction);

/// Throws unique_violation if there is one, unless the constraint is deferred.
void require_unique(const RowTable& table, const RowIndex& index, std::vector<KeyHash> keys, Transaction& transaction);

}  // namespace howdah
