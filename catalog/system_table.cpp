#include "catalog/system_table.h"

#include <algorithm>

#include "catalog/system/built_in.h"

namespace howdah {

/// The OIDs of its tables follow, in the order they are added.
constexpr ObjectId system_database = 15'000;

SystemTables::SystemTables() : database_(make_database(system_database, "system")) {
    add_definition_tables(*this);
    add_part_tables(*this);
}

void SystemTables::add(SystemTable table) {
    const SystemTable& source = sources_.emplace_back(std::move(table));
    auto added = std::make_shared<Table>(
        system_database + sources_.size(), system_database, source.name,
        TableDefinition{.kind = TableKind::system, .columns = source.columns, .comment = source.comment});
    added->system = &source;
    tables_.insert(std::ranges::lower_bound(tables_, source.name, {}, &Table::name), std::move(added));
}

}  // namespace howdah
