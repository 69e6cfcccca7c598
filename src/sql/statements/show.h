#pragma once
#include <optional>

#include "sql/statements/definitions.h"

/// The statements that say what exists.
namespace howdah::ast {

struct ShowDatabases {
    std::optional<NamePattern> like;
};

struct ShowTables {
    std::optional<Name> database;
    std::optional<NamePattern> like;
};

struct ShowCreateDatabase {
    Name name;
};

struct ShowCreateTable {
    TableName table;
};

struct Describe {
    TableReference subject;
};

struct ExistsDatabase {
    Name name;
};

struct ExistsTable {
    TableName table;
};

}  // namespace howdah::ast
