// How a transaction changes schemas, types and owners.
#include "catalog/catalog.h"
#include "catalog/login.h"
#include "catalog/transaction.h"
#include "storage/state/store.h"

namespace howdah {

void Transaction::follow_search_path(const std::string* setting) {
    if (login_ != nullptr && login_->follow_search_path(setting)) {
        snapshot_.reset();
    }
}

DatabasePtr Transaction::lock_schema_name(const Database& database, const std::string& name) {
    require_writable(database.id);
    lock_database(database, LockMode::insert);
    return std::static_pointer_cast<const Database>(lock_child_name(schemas_of(database.id), name));
}

void Transaction::alter_database(const Database& database, const std::function<void(Database&)>& change) {
    // Those who only create in it need not wait. No created schema has this name.
    lock_database(database, LockMode::insert);
    lock_child_name(schemas_of(database.id), "public");
    auto changed = std::make_shared<Database>(static_cast<const Database&>(*view().find_object(database.id)));
    change(*changed);
    put_object(std::move(changed));
}

ObjectPtr Transaction::lock_object_name(const Database& schema, const std::string& name) {
    require_writable(schema.id);
    lock_database(schema, LockMode::insert);
    return lock_child_name(schema.id, name);
}

ObjectPtr Transaction::lock_object(ObjectId id, LockMode mode) {
    acquire({id}, mode);
    catch_up([&](const Root& seen, const Root& latest) {
        return seen.definitions.find(id) == latest.definitions.find(id) &&
               (mode == LockMode::insert || seen.definitions.dependents(id) == latest.definitions.dependents(id));
    });
    return view().find_object(id);
}

void Transaction::change_owner(const Table& table, ObjectId owner) {
    const TablePtr locked = lock_existing(table, LockMode::define);
    TableDefinition definition = locked->definition;
    definition.owner = owner;
    put_table(locked->id, locked->parent, locked->name, std::move(definition));
}

ObjectId Transaction::new_object_id() {
    return catalog_.store().new_object_id();
}

void Transaction::put_object(ObjectPtr object) {
    const ObjectId id = object->id;
    record({id, PutObject{std::move(object)}});
}

void Transaction::drop_object(const Object& object) {
    record({object.id, DropObject{}});
}

}  // namespace howdah
