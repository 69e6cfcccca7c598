#pragma once
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "catalog/definitions.h"
#include "catalog/role.h"
#include "storage/state/root.h"

namespace howdah {
class SystemTables;

/// Everything as it was at one moment, with what one transaction had changed by then. It never changes, is cheap to
/// copy, and any thread may read it.
///
/// An unquoted name matches exactly or, failing that, the one name that differs only by case. `find_` functions give
/// null where the others throw, with the nearest name as a hint and pointing at the name.
class Snapshot {
public:
    DatabasePtr find_database(const ast::Name& name) const;
    DatabasePtr database(const ast::Name& name) const;
    /// The database that `name` lies in. Here and below, `current` is the current database's exact name.
    DatabasePtr database_of(const ast::TableName& name, std::string_view current) const;
    DatabasePtr database_of(const Table& table) const;
    /// By name, `system` included.
    std::vector<DatabasePtr> databases() const;

    TablePtr find_table(const ast::TableName& name, std::string_view current) const;
    TablePtr table(const ast::TableName& name, std::string_view current) const;
    TablePtr find_table(ObjectId id) const;
    /// By name.
    std::vector<TablePtr> tables(const Database& database) const;
    /// Those that DETACH TABLE has hidden from all the other functions here.
    std::vector<TablePtr> detached_tables(const Database& database) const;
    TablePtr find_detached_table(const Database& database, const ast::Name& name) const;
    /// The session's own, which `databases` leaves out. Null if it has none.
    const DatabasePtr& temporary_database() const { return temporary_; }

    RolePtr find_role(const ast::Name& name) const;
    RolePtr role(const ast::Name& name) const;
    RolePtr find_role(ObjectId id) const;
    /// Users and roles by name, `public` included.
    std::vector<RolePtr> roles() const;

    /// Anything that is stored under this id, a detached table too.
    ObjectPtr find_object(ObjectId id) const { return definitions_.find(id); }

    /// The materialized views whose source or target is `table`, oldest first.
    std::vector<TablePtr> dependents(const Table& table) const;
    /// Those of them that an insert into `table` feeds.
    std::vector<TablePtr> views_fed_by(const Table& table) const;

    /// The active parts, oldest first; `views_of` makes PartViews of them. A transaction's own parts have the names
    /// that they would get if it committed now.
    StoredParts parts(const Table& table) const;
    TableState state(const Table& table) const;

private:
    friend class Transaction;
    Snapshot() = default;

    DatabasePtr find_database_of(const ast::TableName& name, std::string_view current) const;
    TablePtr find_in(const Database& database, const ast::Name& name) const;

    const SystemTables* system_ = nullptr;
    DatabasePtr temporary_;
    Definitions definitions_;
    PersistentMap<ObjectId, TableState> committed_;
    /// By table and position. They are applied only when a table is read, so that many inserts stay cheap.
    PersistentMap<std::pair<ObjectId, std::size_t>, ChangePtr> pending_;
};

}  // namespace howdah
