// Unique keys are checked after their rows are written: by then each key is locked, and must have just one row.
#pragma once
#include <optional>
#include <vector>

#include "exec/rows/row_table.h"

namespace howdah {

/// The hashes of the keys to check, or nothing for all of the table's.
using CheckedKeys = std::optional<std::vector<KeyHash>>;

/// Past some number, it is all keys that are checked, which takes no memory for each.
void add_keys(std::span<const KeyHash> more, CheckedKeys& keys);

/// One of the keys with these hashes that several of the latest rows have, as `key_text` shows it.
std::optional<std::string> find_duplicate(const RowTable& table, const RowIndex& index, CheckedKeys keys,
                                          Transaction& transaction);

/// Throws unique_violation if there is one, unless the constraint is deferred.
void require_unique(const RowTable& table, const RowIndex& index, CheckedKeys keys, Transaction& transaction);

}  // namespace howdah
