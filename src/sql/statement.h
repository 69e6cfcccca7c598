#pragma once
#include <optional>
#include <variant>

#include "sql/access.h"
#include "sql/statements/alter.h"
#include "sql/statements/definitions.h"
#include "sql/statements/rows.h"
#include "sql/statements/session.h"
#include "sql/statements/show.h"
#include "sql/statements/upkeep.h"

namespace howdah::ast {

/// ON CLUSTER name, and where those words lie in the text.
struct OnCluster {
    Name cluster;
    std::size_t offset = 0;
};

struct Statement {
    std::variant<SelectStatement, Explain, Insert, Copy, Update, Delete, LockTables, SetConstraints, CreateDatabase,
                 CreateTable, CreateView, DropDatabase, DropTable, Rename, Truncate, AlterTable, Optimize, Backup,
                 CheckTable, System, ShowDatabases, ShowTables, ShowCreateDatabase, ShowCreateTable, Describe,
                 ExistsDatabase, ExistsTable, Use, Set, Reset, ShowSetting, Deallocate, TransactionControl, Exchange,
                 DetachTable, AttachTable, Prepare, Execute, DeclareCursor, Fetch, CloseCursor, Discard, Unlisten,
                 CreateRole, AlterRole, DropRole, Grant, GrantRole, ShowGrants, CreateDictionary, DropDictionary,
                 ReloadDictionaries, CreateFunction, DropFunction, KillQuery, Definition>
        node;
    /// `FORMAT name` at the end: how to write the result.
    std::optional<Name> format;
    /// SETTINGS at the end, where no query or storage clause takes them: after FORMAT, ALTER, OPTIMIZE, CHECK and so
    /// on.
    Settings settings;
    /// The highest `$n` in it.
    std::size_t parameter_count = 0;
    /// Where its text lies, without the semicolon or an INSERT's formatted data.
    std::size_t offset = 0;
    std::size_t length = 0;
    std::optional<OnCluster> on_cluster;

    /// The node if it is a `Node`, or else null.
    template <typename Node>
    const Node* as() const {
        return std::get_if<Node>(&node);
    }
};

}  // namespace howdah::ast
