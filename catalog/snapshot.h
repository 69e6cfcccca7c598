#pragma once
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "catalog/definitions.h"
#include "catalog/role.h"
#include "catalog/search_path.h"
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
    /// The database or schema that `name` lies in or, if it names none, would be created in. Here and below, `current`
    /// is the current database's exact name.
    DatabasePtr database_of(const ast::TableName& name, std::string_view current) const;
    DatabasePtr database_of(const Table& table) const;
    /// By name, `system` included.
    std::vector<DatabasePtr> databases() const;

    /// The created schemas of a database, by name. `tables` takes each.
    std::vector<DatabasePtr> schemas(const Database& database) const;
    /// A schema of the current database, which is itself `public`; or a built-in one. Never another database.
    DatabasePtr find_schema(const ast::Name& name, std::string_view current) const;
    /// Those of `search_path` that exist, in its order.
    std::vector<DatabasePtr> searched_schemas(std::string_view current) const;
    /// What a name before a table's stands for: a schema, or else a database, or else `database.schema`.
    DatabasePtr find_holder(const ast::Name& name, std::string_view current) const;
    /// A name for `find_holder` that means `holder` in any session.
    ast::Name holder_name(const Database& holder) const;

    EnumTypePtr find_type(const ast::TableName& name, std::string_view current) const;
    std::vector<EnumTypePtr> types(const Database& schema) const;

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
    /// The tables and views whose `needs` or foreign keys have this object, which may be one of them. Oldest first.
    std::vector<TablePtr> needing(ObjectId object) const;
    /// Those `dependents` that an insert into `table` feeds.
    std::vector<TablePtr> views_fed_by(const Table& table) const;

    /// The active parts, oldest first; `views_of` makes PartViews of them. A transaction's own parts have the names
    /// that they would get if it committed now. Recent rows show as they will once they are folded.
    StoredParts parts(const Table& table) const;
    TableState state(const Table& table) const;
    /// What the transaction has written to a Postgres-style table, which `state` leaves out.
    RecentRows own_rows(const Table& table) const;

private:
    friend class Transaction;
    Snapshot() = default;

    DatabasePtr find_schema_of(const DatabasePtr& database, const ast::Name& name) const;
    TablePtr find_in(const Database& database, const ast::Name& name) const;

    const SystemTables* system_ = nullptr;
    DatabasePtr temporary_;
    SearchPathPtr search_path_;  // Null for `public` alone.
    Definitions definitions_;
    PersistentMap<ObjectId, TableState> committed_;
    /// By table and position. They are applied only when a table is read, so that many inserts stay cheap.
    PersistentMap<std::pair<ObjectId, std::size_t>, ChangePtr> pending_;
    PersistentMap<ObjectId, RecentRows> own_rows_;
};

}  // namespace howdah
