// How a transaction creates, renames and drops databases and tables.
#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "core/bytes.h"
#include "core/error.h"
#include "storage/state/store.h"

namespace howdah {

void Transaction::lock_database(const Database& database, LockMode mode) {
    if (database.id < first_user_object) {
        throw Error(SqlState::insufficient_privilege, "database \"{}\" is read-only", database.name);
    }
    acquire({database.id}, mode);
    catch_up([&](const Root& seen, const Root& latest) {
        return seen.definitions.find(database.id) == latest.definitions.find(database.id) &&
               (mode != LockMode::define ||
                seen.definitions.children(database.id) == latest.definitions.children(database.id));
    });
    if (!view().definitions_.find(database.id)) {
        throw Error(SqlState::invalid_catalog_name, "database \"{}\" has been dropped", database.name);
    }
}

ObjectPtr Transaction::lock_child_name(ObjectId parent, const std::string& name) {
    if (name.empty()) {
        throw Error(SqlState::invalid_name, "a name cannot be empty");
    }
    acquire({parent, name}, LockMode::define);
    catch_up([&](const Root& seen, const Root& latest) {
        return seen.definitions.find(parent, name) == latest.definitions.find(parent, name);
    });
    return view().definitions_.find(parent, name);
}

DatabasePtr Transaction::create_database(const std::string& name, bool if_not_exists) {
    if (name == catalog_.system_tables().database()->name || lock_child_name(no_object, name)) {
        if (if_not_exists) {
            return nullptr;
        }
        throw Error(SqlState::duplicate_database, "database \"{}\" already exists", name);
    }
    DatabasePtr database = make_database(catalog_.store().new_object_id(), name);
    record({database->id, PutObject{database}});
    return database;
}

void Transaction::drop_database(const Database& database) {
    lock_database(database, LockMode::define);
    for (const TablePtr& table : view().tables(database)) {
        lock_table(table->id, LockMode::define);
    }
    // Some tables may have left during the waits, but none can have come.
    for (const TablePtr& table : view().tables(database)) {
        record({table->id, DropObject{}});
    }
    record({database.id, DropObject{}});
}

TablePtr Transaction::lock_name(const Database& database, const std::string& name) {
    lock_database(database, LockMode::insert);
    return std::static_pointer_cast<const Table>(lock_child_name(database.id, name));
}

void Transaction::require_free_name(const Database& database, const std::string& name) {
    if (lock_name(database, name)) {
        throw Error(SqlState::duplicate_table, R"(table "{}" already exists in database "{}")", name, database.name);
    }
}

TablePtr Transaction::create_table(const Database& database, const std::string& name, TableDefinition definition) {
    require_free_name(database, name);
    return put_table(catalog_.store().new_object_id(), database.id, name, std::move(definition));
}

TablePtr Transaction::alter_table(const Table& table, TableDefinition definition) {
    const TablePtr locked = lock_existing(table, LockMode::define);
    return put_table(locked->id, locked->parent, locked->name, std::move(definition));
}

TablePtr Transaction::rename_table(const Table& table, const Database& database, const std::string& name) {
    require_free_name(database, name);
    const TablePtr locked = lock_existing(table, LockMode::define);
    return put_table(locked->id, database.id, name, locked->definition);
}

void Transaction::drop_table(const Table& table) {
    const TablePtr locked = lock_table(table.id, LockMode::define);
    if (!locked) {
        return;
    }
    if (locked->parent != table.parent || locked->name != table.name) {
        throw Error(SqlState::serialization_failure, "table \"{}\" was renamed by a concurrent transaction", table.name)
            .with_hint("Retry the transaction.");
    }
    record({table.id, DropObject{}});
}

TablePtr Transaction::put_table(ObjectId id, ObjectId database, const std::string& name, TableDefinition definition) {
    for (const auto& [dependency, mode] :
         {std::pair(definition.view_source, LockMode::define), std::pair(definition.view_target, LockMode::insert)}) {
        const TablePtr before = view().find_table(id);
        const bool is_new =
            dependency != no_object && (!before || std::ranges::count(before->depends_on, dependency) == 0);
        if (is_new && !lock_table(dependency, mode)) {
            throw Error(SqlState::undefined_table, "a table that view \"{}\" depends on has been dropped", name);
        }
    }
    // It is used as recovery will read it, so a definition that cannot be read back fails now and not at a restart.
    ByteWriter stored;
    Table(id, database, name, std::move(definition)).encode(stored);
    ByteReader reader(stored.bytes());
    auto table = std::static_pointer_cast<const Table>(decode_object(reader));
    record({id, PutObject{table}});
    return table;
}

}  // namespace howdah
