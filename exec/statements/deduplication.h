#pragma once
#include <cstdint>
#include <functional>
#include <vector>

#include "exec/statements/insertion.h"

namespace howdah {

/// What `insert_quorum` asks for.
Quorum quorum_of(const Settings& settings);

/// Runs an insert into the locked `table`: `fill` gives it the rows of the `listed` columns. If the statement has a
/// token, or `insert_deduplicate` takes one from the rows, and the table remembers it, all that the insert and its
/// views wrote is taken back. Returns the number of rows stored.
std::uint64_t insert_once(StatementContext& context, const TablePtr& table, const std::vector<std::size_t>& listed,
                          const std::function<void(Insertion&)>& fill);

}  // namespace howdah
