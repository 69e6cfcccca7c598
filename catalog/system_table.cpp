#include "catalog/system_table.h"

#include <algorithm>

#include "catalog/postgres/relations.h"
#include "catalog/system/built_in.h"

namespace howdah {

SystemTables::SystemTables()
    : schemas_{make_database(pg_catalog_schema, "pg_catalog"), make_database(information_schema, "information_schema"),
               make_database(system_schema, "system")} {
    postgres::add_relations(*this);
    add_definition_tables(*this);
    add_part_tables(*this);
    add_access_tables(*this);
    add_settings_table(*this);
}

void SystemTables::add(SystemTable table) {
    const SystemTable& source = sources_.emplace_back(std::move(table));
    auto added = std::make_shared<Table>(
        source.oid != no_object ? source.oid : ++last_oid_, source.schema, source.name,
        TableDefinition{.kind = TableKind::system, .columns = source.columns, .comment = source.comment});
    added->system = &source;
    std::vector<TablePtr>& tables = tables_[source.schema];
    tables.insert(std::ranges::lower_bound(tables, source.name, {}, &Table::name), std::move(added));
}

DatabasePtr SystemTables::find_schema(ObjectId id) const {
    const auto found = std::ranges::find(schemas_, id, &Database::id);
    return found == schemas_.end() ? nullptr : *found;
}

}  // namespace howdah
