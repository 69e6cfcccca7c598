#pragma once
#include <algorithm>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "catalog/definitions.h"
#include "core/chunk.h"

namespace howdah {
class Transaction;

/// A table in the database `system`, whose rows are computed when it is read.
struct SystemTable {
    std::string name;
    std::string comment;
    std::vector<ColumnDefinition> columns;
    std::function<Chunk(Transaction& transaction)> read;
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
    table.read = [rows = std::move(rows), columns = std::move(columns)](Transaction& transaction) {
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

/// The database `system`. Tables are added while the server starts, before any transaction.
class SystemTables {
public:
    /// With the catalog's own tables.
    SystemTables();

    void add(SystemTable table);

    const DatabasePtr& database() const { return database_; }
    /// By name.
    const std::vector<TablePtr>& tables() const { return tables_; }

private:
    DatabasePtr database_;
    std::deque<SystemTable> sources_;
    std::vector<TablePtr> tables_;
};

}  // namespace howdah
