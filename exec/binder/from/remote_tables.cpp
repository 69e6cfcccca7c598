#include "exec/binder/from/remote_tables.h"

#include <algorithm>
#include <map>

#include "core/ascii.h"
#include "exec/planner/remote_table.h"

namespace howdah::binder {

static std::map<std::string, TableOpener>& table_openers() {
    static std::map<std::string, TableOpener> by_name;
    return by_name;
}

void register_table_function(std::string_view name, TableOpener open) {
    table_openers()[ascii_lower(name)] = open;
}

TableOpener find_table_opener(std::string_view name) {
    const auto found = table_openers().find(ascii_lower(name));
    return found == table_openers().end() ? nullptr : found->second;
}

void pair_with_first_table(std::span<const ScopeColumn> from, Plan& right, const Environment& environment) {
    // The merged columns of USING come before those of the first table, and have no table's name.
    const auto column = std::ranges::find_if(from, [](const ScopeColumn& one) { return !one.table.empty(); });
    if (column == from.end() || column->table_number != 0) {
        return;
    }
    const auto table = environment.binding.origin_of(*column->value).table;
    // A column that a subquery passes on has an origin too, but not under its table's name.
    if (table && table->remote && (column->table == table->name || column->aliased_table == table->name)) {
        table->remote->pair_with(right, environment.context());
    }
}

}  // namespace howdah::binder
