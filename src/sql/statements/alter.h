#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sql/statements/definitions.h"
#include "sql/statements/rows.h"

namespace howdah::ddl {
struct AlterTable;
}  // namespace howdah::ddl

/// ClickHouse's ALTER TABLE.
namespace howdah::ast {

struct AlterCommand {
    enum class Kind : std::uint8_t {
        update,             ///< assignments, where; perhaps partition
        delete_rows,        ///< where; perhaps partition
        clear_column,       ///< column; perhaps partition
        detach_partition,   ///< partition
        attach_partition,   ///< partition; other_table if FROM
        drop_partition,     ///< partition
        drop_detached,      ///< partition
        replace_partition,  ///< partition, other_table (FROM)
        move_partition,     ///< partition, other_table (TO TABLE)
        add_column,         ///< declaration; perhaps first or after
        drop_column,        ///< column
        modify_column,   ///< declaration, with only what changes, or else its name and removed; perhaps first or after
        rename_column,   ///< column, new_name
        comment_column,  ///< column, comment
        materialize_column,  ///< column; perhaps partition
        modify_order_by,     ///< storage.order_by
        modify_setting,      ///< storage.settings, where RESET SETTING gives names without values
        modify_ttl,          ///< storage.ttl, which is empty for REMOVE TTL
        materialize_ttl,     ///< perhaps partition
        add_index,           ///< storage.indexes has the one
        drop_index,          ///< column is the index's name
        materialize_index,   ///< column is the index's name; perhaps partition
        add_constraint,      ///< storage.checks has the one
        drop_constraint,     ///< column is the constraint's name
        modify_comment,      ///< comment
        modify_query,        ///< query
        modify_sample_by,    ///< storage.sample_by, which is null for REMOVE SAMPLE BY
        add_projection,      ///< storage.projections has the one
        drop_projection,     ///< column is the projection's name
        refresh_projection,  ///< CLEAR or MATERIALIZE; column is the projection's name; perhaps partition
        clear_index,         ///< column is the index's name; perhaps partition
        tune,                ///< Statistics, and applying masks or patches: nothing that Howdah leaves undone
    };
    Kind kind = Kind::update;
    std::vector<Assignment> assignments;
    ExpressionPtr where;
    Name column;
    bool if_exists = false;
    bool if_not_exists = false;
    ColumnDeclaration declaration;
    /// After `MODIFY COLUMN name REMOVE`: `DEFAULT`, `MATERIALIZED`, `ALIAS`, `CODEC`, `COMMENT` or `TTL`.
    std::string removed;
    bool first = false;
    std::optional<Name> after;
    Name new_name;
    std::string comment;
    Storage storage;
    QueryPtr query;
    std::optional<Partition> partition;
    std::optional<TableName> other_table;
    std::size_t offset = 0;
};

struct AlterTable {
    TableName table;
    std::vector<AlterCommand> commands;
    /// Set if PostgreSQL's grammar reads it too. If only that one does, there are no `commands`.
    std::shared_ptr<const ddl::AlterTable> postgres;
};

}  // namespace howdah::ast
