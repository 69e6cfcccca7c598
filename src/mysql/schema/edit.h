#pragma once
#include <optional>
#include <string>
#include <vector>

#include "mysql/schema/ddl.h"
#include "mysql/source/server.h"

namespace howdah::mysql {

/// Where the values of one column of a changed table come from.
struct ColumnOrigin {
    /// Its position in the old definition. Nothing if it is new.
    std::optional<std::size_t> position;
    /// What a new column is filled with.
    InitialValue initial;
    /// Whether the source has worked out its values by an expression or a counter.
    bool is_computed = false;
};

struct EditedTable {
    SourceTable table;
    /// One for each column.
    std::vector<ColumnOrigin> origins;
};

/// What a definition means depends on these.
struct EditContext {
    const ServerFacts& server;
    std::string database_charset;
    /// If false, a TIMESTAMP is NOT NULL unless it says NULL, and may get a default that is not written.
    bool has_plain_timestamps = true;
};

/// Changes a definition as the source does. Throws a Fault if the edit does not fit it.
EditedTable edit_table(const SourceTable& table, const TableEdit& edit, const EditContext& context);

/// Gives a table another name, and with it the foreign keys whose names were made of the old one.
void rename_table(SourceTable& table, const std::string& name);

}  // namespace howdah::mysql
