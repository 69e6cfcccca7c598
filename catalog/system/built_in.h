// The catalog's own system tables, and what they share.
#pragma once
#include <string>
#include <vector>

#include "catalog/rights.h"
#include "catalog/snapshot.h"
#include "catalog/system_table.h"
#include "core/file_system.h"

namespace howdah {

void add_definition_tables(SystemTables& tables);
void add_part_tables(SystemTables& tables);
void add_settings_table(SystemTables& tables);
void add_access_tables(SystemTables& tables);

/// What a row that is about a table starts with.
struct TableRow {
    DatabasePtr database;
    TablePtr table;
};

/// Those that the user can see, by database and name, and then the session's temporary ones.
std::vector<TableRow> all_tables(const Snapshot& snapshot, const Rights& rights);

template <typename Row>
SystemColumn<Row> database_column() {
    return {"database", TypeId::string, "The table's database.",
            [](const Row& row) { return Value::string(row.database->name); }};
}

template <typename Row>
SystemColumn<Row> table_column(std::string name = "table") {
    return {std::move(name), TypeId::string, "The table's name.",
            [](const Row& row) { return Value::string(row.table->name); }};
}

inline Value flag(bool value) {
    return Value::integer(value ? 1 : 0);
}

/// As ClickHouse shows folders: with a slash at the end.
inline Value folder_value(const Path& folder) {
    return Value::string((folder / "").string());
}

}  // namespace howdah
