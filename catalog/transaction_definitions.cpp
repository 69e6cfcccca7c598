// How a transaction creates, renames and drops databases and tables.
#include <algorithm>
#include <map>
#include "catalog/catalog.h"
#include "catalog/login.h"
#include "catalog/transaction.h"
#include "core/ascii.h"
#include "core/bytes.h"
#include "core/error.h"
#include "storage/state/store.h"

namespace howdah {

static bool is_temporary(const Login* login, ObjectId database) {
    return login && login->temporary_database() && login->temporary_database()->id == database;
}

/// A column's type was looked up before its enum was locked, so an ALTER TYPE may have come between.
static void require_current_labels(const TableDefinition& table, const EnumType& enumeration) {
    for (const ColumnDefinition& column : table.columns) {
        const Type* type = &column.type;
        while (type->id() == TypeId::array) {
            type = &type->element();
        }
        if (const DeclaredName* declared = type->declared_name();
            declared != nullptr && declared->oid == Oid{enumeration.id} && type->bare() != enumeration.type()) {
            throw Error(SqlState::serialization_failure, "type \"{}\" was changed by a concurrent transaction",
                        enumeration.name)
                .with_hint("Retry the transaction.");
        }
    }
}

void Transaction::lock_database(const Database& database, LockMode mode) {
    if (is_temporary(login_, database.id)) {
        return;
    }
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

bool Transaction::is_database_name_taken(const std::string& name) {
    if (equal_ignoring_case(name, "public")) {
        throw Error(SqlState::reserved_name, "database name \"{}\" is reserved", name)
            .with_detail("It is the schema in which each database shows its tables.");
    }
    const bool is_built_in = std::ranges::count(catalog_.system_tables().schemas(), name, &Database::name) > 0;
    return is_built_in || lock_child_name(no_object, name);
}

DatabasePtr Transaction::create_database(const std::string& name, bool if_not_exists) {
    if (is_database_name_taken(name)) {
        if (if_not_exists) {
            return nullptr;
        }
        throw Error(SqlState::duplicate_database, "database \"{}\" already exists", name);
    }
    DatabasePtr database =
        make_database(catalog_.store().new_object_id(), name, login_ ? login_->user().id : default_user);
    record({database->id, PutObject{database}});
    return database;
}

void Transaction::rename_database(const Database& database, const std::string& name) {
    if (is_temporary(login_, database.id)) {
        throw Error(SqlState::insufficient_privilege, "database \"{}\" is temporary and cannot be renamed",
                    database.name);
    }
    lock_database(database, LockMode::define);
    if (is_database_name_taken(name)) {
        throw Error(SqlState::duplicate_database, "database \"{}\" already exists", name);
    }
    auto renamed = std::make_shared<Database>(database);
    renamed->name = name;
    record({database.id, PutObject{std::move(renamed)}});
}

void Transaction::set_engine(const Database& database, ast::DatabaseEngine engine) {
    auto changed = std::make_shared<Database>(database);
    changed->engine = std::move(engine);
    record({database.id, PutObject{std::move(changed)}});
}

/// Unlike the name of a memo, it has no slash.
static LockKey feeder_key(ObjectId database) {
    return {memo_namespace, std::to_string(database)};
}

DatabasePtr Transaction::lock_as_feeder(ObjectId database) {
    acquire(feeder_key(database), LockMode::define);
    catch_up([&](const Root& seen, const Root& latest) {
        return seen.definitions.dependents(database) == latest.definitions.dependents(database);
    });
    return std::static_pointer_cast<const Database>(view().definitions_.find(database));
}

void Transaction::require_writable(ObjectId parent) {
    const ObjectPtr object = view().definitions_.find(parent);
    const auto* database = dynamic_cast<const Database*>(object.get());
    if (database != nullptr && database->engine &&
        std::ranges::count(locks_, feeder_key(parent), &HeldLock::key) == 0) {
        throw Error(SqlState::read_only_sql_transaction, "database \"{}\" is read-only", database->name)
            .with_detail("Only its engine, {}, changes its tables, and they feed no materialized views.",
                         database->engine->name.text)
            .with_hint("Make the change on the source.");
    }
}

void Transaction::drop_database(const Database& database) {
    if (is_temporary(login_, database.id)) {
        throw Error(SqlState::insufficient_privilege, "database \"{}\" goes only when its session ends", database.name);
    }
    lock_database(database, LockMode::define);
    for (const DatabasePtr& schema : view().schemas(database)) {
        drop_database(*schema);
    }
    for (const ObjectPtr& table : view().definitions_.children(database.id)) {
        lock_table(table->id, LockMode::define);
    }
    // Some tables may have left during the waits, but none can have come.
    for (const ObjectPtr& table : view().definitions_.children(database.id)) {
        record({table->id, DropObject{}});
    }
    for (const MemoPtr& memo : memos(database.id)) {
        record({memo->id, DropObject{}});
    }
    record({database.id, DropObject{}});
}

TablePtr Transaction::lock_name(const Database& database, const std::string& name) {
    const ObjectPtr named = lock_object_name(database, name);
    auto table = std::dynamic_pointer_cast<const Table>(named);
    if (named && !table) {
        throw Error(SqlState::duplicate_object, "type \"{}\" already exists", name);
    }
    if (table && table->definition.attachment != Attachment::attached) {
        throw Error(SqlState::duplicate_table, "table \"{}\" already exists, and is detached", name)
            .with_hint("ATTACH TABLE brings it back.");
    }
    return table;
}

void Transaction::require_free_name(const Database& database, const std::string& name) {
    if (lock_name(database, name)) {
        throw Error(SqlState::duplicate_table, R"(table "{}" already exists in database "{}")", name, database.name);
    }
}

TablePtr Transaction::create_table(const Database& database, const std::string& name, TableDefinition definition) {
    require_free_name(database, name);
    definition.owner = login_ ? login_->user().id : default_user;
    definition.attachment = Attachment::attached;
    definition.durable = definition.durable && !is_temporary(login_, database.id);
    return put_table(catalog_.store().new_object_id(), database.id, name, std::move(definition));
}

TablePtr Transaction::alter_table(const Table& table, TableDefinition definition) {
    const TablePtr locked = lock_existing(table, LockMode::define);
    definition.owner = locked->definition.owner;
    definition.durable = locked->definition.durable;
    return put_table(locked->id, locked->parent, locked->name, std::move(definition));
}

TablePtr Transaction::rename_table(const Table& table, const Database& database, const std::string& name) {
    if (table.is_temporary != is_temporary(login_, database.id)) {
        throw Error(SqlState::feature_not_supported, "a table cannot move between temporary and lasting databases");
    }
    require_free_name(database, name);
    const TablePtr locked = lock_existing(table, LockMode::define);
    return put_table(locked->id, database.id, name, locked->definition);
}

void Transaction::exchange_tables(const Table& first, const Table& second) {
    const TablePtr one = lock_existing(first, LockMode::define);
    const TablePtr other = lock_existing(second, LockMode::define);
    if (one->is_temporary != other->is_temporary) {
        throw Error(SqlState::feature_not_supported, "a table cannot move between temporary and lasting databases");
    }
    put_table(one->id, one->parent, "", one->definition);  // No table can be given this name, so it is free.
    put_table(other->id, one->parent, one->name, other->definition);
    put_table(one->id, other->parent, other->name, one->definition);

    std::map<ObjectId, TablePtr> views;
    for (const TablePtr& table : {one, other}) {
        for (const TablePtr& dependent : view().dependents(*table)) {
            views[dependent->id] = dependent;
        }
    }
    const auto swapped = [&](ObjectId id) { return id == one->id ? other->id : (id == other->id ? one->id : id); };
    for (const auto& [id, dependent] : views) {
        TableDefinition definition = lock_existing(*dependent, LockMode::define)->definition;
        definition.view_source = swapped(definition.view_source);
        definition.view_target = swapped(definition.view_target);
        if (!one->format || !other->format || definition.view_source == id) {
            throw Error(SqlState::dependent_objects_still_exist,
                        "materialized view \"{}\" could not follow the exchange", dependent->name)
                .with_hint("Drop the view first.");
        }
        alter_table(*dependent, std::move(definition));
    }
}

void Transaction::detach_table(const Table& table, bool permanently) {
    const TablePtr locked = lock_existing(table, LockMode::define);
    if (locked->is_temporary) {
        throw Error(SqlState::feature_not_supported, "temporary table \"{}\" cannot be detached", locked->name);
    }
    if (locked->format && !locked->format->durable) {
        drop_parts(*locked, view().parts(*locked));  // As a restart would.
    }
    TableDefinition definition = locked->definition;
    definition.attachment = permanently ? Attachment::detached_permanently : Attachment::detached_until_restart;
    put_table(locked->id, locked->parent, locked->name, std::move(definition));
}

void Transaction::attach_table(const Table& table) {
    lock_table(table.id, LockMode::define);
    if (view().definitions_.find(table.id).get() != &table) {
        throw Error(SqlState::serialization_failure, "table \"{}\" was changed by a concurrent transaction",
                    table.name);
    }
    TableDefinition definition = table.definition;
    definition.attachment = Attachment::attached;
    put_table(table.id, table.parent, table.name, std::move(definition));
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
    record({table.id, DropObject{}, !table.is_temporary});
}

TablePtr Transaction::put_table(ObjectId id, ObjectId database, const std::string& name, TableDefinition definition) {
    for (const auto& [dependency, mode] :
         {std::pair(definition.view_source, LockMode::define), std::pair(definition.view_target, LockMode::insert)}) {
        const ObjectPtr before = view().definitions_.find(id);
        const bool is_new =
            dependency != no_object && (!before || std::ranges::count(before->depends_on, dependency) == 0);
        const TablePtr needed = is_new ? lock_table(dependency, mode) : nullptr;
        if (is_new && !needed) {
            throw Error(SqlState::undefined_table, "a table that view \"{}\" depends on has been dropped", name);
        }
        if (is_new && (needed->is_temporary || is_temporary(login_, database))) {
            throw Error(SqlState::feature_not_supported,
                        "a materialized view cannot be temporary or use a temporary table");
        }
    }
    for (const ObjectId needed : definition.needs) {
        const ObjectPtr locked = lock_object(needed, LockMode::insert);
        if (!locked) {
            throw Error(SqlState::undefined_object, "something that \"{}\" depends on has been dropped", name);
        }
        if (const auto* type = dynamic_cast<const EnumType*>(locked.get())) {
            require_current_labels(definition, *type);
        }
    }
    // It is used as recovery will read it, so a definition that cannot be read back fails now and not at a restart.
    ByteWriter stored;
    Table(id, database, name, std::move(definition), catalog_.rule_maker()).encode(stored);
    ByteReader reader(stored.bytes());
    const auto table = std::const_pointer_cast<Object>(decode_object(reader, catalog_.rule_maker()));
    table->is_temporary = is_temporary(login_, database);
    record({id, PutObject{table}, !table->is_temporary});
    return std::static_pointer_cast<const Table>(table);
}

/// Guards against committing parts that recovery could not read under their table's new layout.
void Transaction::require_whole_layouts() {
    std::optional<Snapshot> latest;
    for (const ChangePtr& change : definition_changes_) {
        if (std::ranges::count(pins_, change->object, &Pin::table) == 0) {
            continue;
        }
        latest = latest ? latest : latest_snapshot();
        if (const TablePtr table = latest->find_table(change->object)) {
            for (const StoredPartPtr& part : latest->parts(*table)) {
                HOWDAH_ASSERT(table->format && part->rows->schema() == table->format->layout->schema);
            }
        }
    }
}

void Transaction::lock_roles() {
    acquire({role_namespace}, LockMode::define);
    catch_up([](const Root& seen, const Root& latest) {
        return seen.definitions.children(role_namespace) == latest.definitions.children(role_namespace);
    });
}

void Transaction::put_role(Role role) {
    if (const ObjectPtr named = lock_child_name(role_namespace, role.name); named && named->id != role.id) {
        throw Error(SqlState::duplicate_object, "role \"{}\" already exists", role.name);
    }
    const ObjectId id = role.id = role.id == no_object ? catalog_.store().new_object_id() : role.id;
    record({id, PutObject{std::make_shared<const Role>(std::move(role))}});
}

SqlFunctionPtr Transaction::find_function(const std::string& name) {
    return std::static_pointer_cast<const SqlFunction>(view().definitions_.find(function_namespace, name));
}

std::vector<SqlFunctionPtr> Transaction::functions() {
    std::vector<SqlFunctionPtr> all;
    for (const ObjectPtr& function : view().definitions_.children(function_namespace)) {
        all.push_back(std::static_pointer_cast<const SqlFunction>(function));
    }
    return all;
}

SqlFunctionPtr Transaction::lock_function(const std::string& name) {
    return std::static_pointer_cast<const SqlFunction>(lock_child_name(function_namespace, name));
}

void Transaction::put_function(const std::string& name, ast::ExpressionPtr lambda) {
    const SqlFunctionPtr replaced = lock_function(name);
    const ObjectId id = replaced ? replaced->id : catalog_.store().new_object_id();
    // Through its stored form, so that what works now also works after a restart.
    ByteWriter out;
    SqlFunction(id, name, std::move(lambda)).encode(out);
    ByteReader in(out.bytes());
    record({id, PutObject{decode_object(in, catalog_.rule_maker())}});
}

void Transaction::drop_function(const SqlFunction& function) {
    record({function.id, DropObject{}});
}

void Transaction::drop_role(const Role& role) {
    HOWDAH_ASSERT(role.id >= first_user_object);
    record({role.id, DropObject{}});
}

}  // namespace howdah
