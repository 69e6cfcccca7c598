#pragma once
#include <cstddef>
#include <string>
#include <vector>

#include "exec/statements/part_blocks.h"

namespace howdah {

/// A table's new definition, and how its columns come from the old one's.
struct Redefinition {
    explicit Redefinition(const TableDefinition& old_definition);

    TableDefinition definition;
    /// For each column, its position in the old definition; nothing if it is new.
    ColumnOrigins origins;
    /// Whether every part is written anew, which builds its skip indexes.
    bool rewrites_all = false;
};

/// Whether each value of `from` is stored under `to` as it is. An enum may gain names, and change them.
bool keeps_numbers(const Type& from, const Type& to);

/// Whether the command is one for `edit_definition`.
bool edits_definition(const ast::AlterCommand& command);
/// Makes one command's change. Whether the result is sound is for `redefine_table` to find.
void edit_definition(const ast::AlterCommand& command, const TableDefinition& old_definition, Redefinition& change);

/// Checks the new definition and stores it, with the parts converted to it. Columns that stay as they are, under any
/// name, are hard-linked. Throws if a value would be lost. Requires: the table is locked for defining.
TablePtr redefine_table(const Table& table, Redefinition change, const std::string& command, StatementContext& context);

/// The part in `folder`, with defaults for the columns that `table` has gained since it was detached.
/// Null if it lacks none, or has one that the table lacks. Throws if it is damaged or differs in another way.
std::shared_ptr<const Part> with_later_columns(const Table& table, const Path& folder, StatementContext& context);

}  // namespace howdah
