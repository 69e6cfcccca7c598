// Under a flood, the tiny inserts of a group of commits share one part.
#pragma once
#include <span>

#include "storage/state/root.h"

namespace howdah {

/// Whether a transaction's changes are just one new part of a few rows.
bool is_tiny_insert(std::span<const ChangePtr> changes);

/// Whether two tiny inserts mean the same as one of all their rows.
bool can_share_part(const Change& first, const Change& second, const Root& root);

/// One change that adds the rows of all. Requires: they can share a part.
ChangePtr share_part(std::span<const ChangePtr> inserts, const Root& root);

/// The rows of parts in memory, sorted together, which costs less than a merge if they are few.
/// Requires: the table's rule keeps all rows, and none is deleted.
Chunk sorted_together(std::span<const StoredPart* const> parts, const TableFormat& format);

inline constexpr std::uint64_t tiny_part_rows = 64;

}  // namespace howdah
