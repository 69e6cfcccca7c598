#pragma once
#include <cstdint>
#include <optional>

#include "exec/statements/statement_context.h"

namespace howdah {

/// Inserts a few rows of VALUES into a MergeTree table that has no defaults, checks or views, and gives their number.
/// Setting up an Insertion would be most of that work. Nothing for any other insert. Requires: the table is locked.
std::optional<std::uint64_t> insert_plain_values(const ast::Insert& insert, const TablePtr& table,
                                                 StatementContext& context);

}  // namespace howdah
