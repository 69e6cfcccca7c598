#pragma once
#include <cstddef>

#include "exec/binder/query.h"

namespace howdah::binder {

/// The rows of a Merge or Buffer table: those of its members, matched by column name, and then its own.
/// `scanned` is the plain scan of the table. A row's table is the virtual column `_table`.
Relation with_members(Relation scanned, bool final, const Environment& environment, std::size_t offset);

}  // namespace howdah::binder
