// Moving a table's recent rows into its parts: the versions that they replace are masked, and they become a new part.
#pragma once
#include <span>
#include <vector>

#include "storage/state/root.h"

namespace howdah {
class Store;

/// The background folds a table once it has this many recent rows. A statement that writes more goes straight to parts.
inline constexpr std::size_t most_recent_rows = 8192;

/// The masks that delete the rows with these ids from the table's parts. Requires: the ids ascend.
std::vector<HideRows> masks_for(const TableState& state, std::span<const RowId> ids);

/// The fold of the table's recent rows, with a transaction's `own` on top. Its part is in memory and has no id yet.
FoldRows plan_fold(const PartLayoutPtr& layout, const TableState& state, const RecentRows& own = {});

/// The parts that the table would have after that fold, oldest first.
StoredParts folded_parts(const PartLayoutPtr& layout, const TableState& state, const RecentRows& own);

/// Folds the recent rows of `state`, and commits that. Requires: nothing else replaces the table's parts meanwhile.
void run_fold(Store& store, const Object& table, const TableState& state);

}  // namespace howdah
