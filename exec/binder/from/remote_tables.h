// What the binder knows of tables on other servers.
#pragma once
#include <memory>
#include <span>
#include <string_view>

#include "exec/binder/binding.h"

namespace howdah::binder {

/// Gives the table that a function in FROM stands for.
using TableOpener = std::shared_ptr<const TableSource> (*)(const ast::TableFunction& function,
                                                           const Environment& environment);

/// `name` matches in any case. Requires: no statement runs yet.
void register_table_function(std::string_view name, TableOpener open);
/// Null unless such a function is registered.
TableOpener find_table_opener(std::string_view name);

/// Calls `RemoteTable::pair_with` if the FROM clause that has these columns begins with a remote table.
void pair_with_first_table(std::span<const ScopeColumn> from, Plan& right, const Environment& environment);

}  // namespace howdah::binder
