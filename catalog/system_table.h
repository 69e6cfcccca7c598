#pragma once
#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "catalog/definitions.h"
#include "core/chunk.h"

namespace howdah {
class Transaction;
struct Settings;

/// The built-in schemas. `system` is also a database; the other two are found by name, and not listed as databases.
inline constexpr ObjectId pg_catalog_schema = 11;
inline constexpr ObjectId information_schema = 13'207;
inline constexpr ObjectId system_schema = 15'000;

/// The session that reads a system table.
struct Viewer {
    std::string database;
    const Settings* settings = nullptr;
};

/// A table in a built-in schema, whose rows are computed when it is read.
struct SystemTable {
    std::string name;
    std::string comment;
    std::vector<ColumnDefinition> columns;
    std::function<Chunk(Transaction& transaction, const Viewer& viewer)> read;
    ObjectId schema = system_schema;
    /// If none is given, it gets the next one after `system_schema`.
    ObjectId oid = no_object;
    /// How pg_class shows it.
    bool is_view = true;
};

/// A system table's column: all that is said about it, in one place.
template <typename Row>
struct SystemColumn {
    std::string name;
    Type type;
    std::string comment;
    std::function<Value(const Row& row)> value;
};

/// The table that has a row for each element of `rows(transaction)`.
template <typename Row>
SystemTable make_system_table(std::string name, std::string comment, std::function<std::vector<Row>(Transaction&)> rows,
                              std::vector<SystemColumn<Row>> columns) {
    SystemTable table{.name = std::move(name), .comment = std::move(comment)};
    for (const SystemColumn<Row>& column : columns) {
        table.columns.push_back({.name = column.name, .type = column.type, .comment = column.comment});
    }
    table.read = [rows = std::move(rows), columns = std::move(columns)](Transaction& transaction, const Viewer&) {
        const std::vector<Row> all = rows(transaction);
        Chunk chunk{.rows = all.size()};
        std::vector<Value> values(all.size());
        for (const SystemColumn<Row>& column : columns) {
            std::ranges::transform(all, values.begin(), column.value);
            chunk.columns.push_back(Vector::from_values(column.type, values));
        }
        return chunk;
    };
    return table;
}

/// The built-in schemas. Tables are added while the server starts, before any transaction.
class SystemTables {
public:
    /// With the catalog's own tables.
    SystemTables();

    void add(SystemTable table);

    const std::vector<DatabasePtr>& schemas() const { return schemas_; }
    /// Null unless `id` is a built-in schema.
    DatabasePtr find_schema(ObjectId id) const;
    /// By name. Requires: a built-in schema.
    const std::vector<TablePtr>& tables(ObjectId schema) const { return tables_.at(schema); }

private:
    std::vector<DatabasePtr> schemas_;
    ObjectId last_oid_ = system_schema;
    std::deque<SystemTable> sources_;
    std::map<ObjectId, std::vector<TablePtr>> tables_;
};

}  // namespace howdah
