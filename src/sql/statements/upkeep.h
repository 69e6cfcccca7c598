#pragma once
#include <optional>
#include <string>
#include <vector>

#include "sql/statements/rows.h"

/// The statements that look after tables and the server.
namespace howdah::ast {

struct Optimize {
    TableName table;
    std::optional<Partition> partition;
    bool final = false;
    bool deduplicate = false;
    Expressions deduplicate_by;  ///< Columns and stars. Empty for all.
    bool cleanup = false;
};

struct CheckTable {
    TableName table;
    std::optional<Partition> partition;
};

struct System {
    enum class Action : std::uint8_t {
        stop_merges,
        start_merges,
        no_effect,
        sync_replica,
        restore_replica,
        drop_replica
    };
    Action action = Action::stop_merges;
    std::optional<TableName> table;
    std::string replica;
    std::string path;  ///< Of DROP REPLICA.
};

/// `SYSTEM RELOAD DICTIONARY name`, or `SYSTEM RELOAD DICTIONARIES`.
struct ReloadDictionaries {
    std::optional<TableName> dictionary;
};

/// `KILL QUERY WHERE condition`, which is on the columns of `system.processes`.
struct KillQuery {
    ExpressionPtr where;
    bool test = false;  ///< Only lists what it would stop.
};

/// `BACKUP what TO Disk('disk', 'name')`, or `RESTORE what FROM Disk('disk', 'name')`.
struct Backup {
    struct Place {
        std::string disk;
        std::string name;
    };
    /// `TABLE name [AS new_name]` or `DATABASE name [AS new_name]`. A database's name is in `table`.
    struct Item {
        bool is_database = false;
        TableName name;
        std::optional<TableName> new_name;
    };
    bool is_restore = false;
    std::vector<Item> items;  ///< Empty for ALL.
    Place place;
    std::optional<Place> base;  ///< The setting `base_backup`.
    Settings settings;          ///< The others.
};

}  // namespace howdah::ast
