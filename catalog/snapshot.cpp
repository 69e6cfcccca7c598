#include "catalog/snapshot.h"

#include <algorithm>
#include <cctype>

#include "catalog/system_table.h"
#include "core/error.h"

namespace howdah {
namespace {

template <typename T>
using Pointers = std::vector<std::shared_ptr<const T>>;

/// Null unless the object is a T, and not a detached table.
template <typename T>
std::shared_ptr<const T> visible(const ObjectPtr& object) {
    const auto* table = dynamic_cast<const Table*>(object.get());
    return table && table->definition.attachment != Attachment::attached ? nullptr
                                                                         : std::dynamic_pointer_cast<const T>(object);
}

template <typename T>
Pointers<T> only(const std::vector<ObjectPtr>& objects) {
    Pointers<T> result;
    for (const ObjectPtr& object : objects) {
        if (auto wanted = visible<T>(object)) {
            result.push_back(std::move(wanted));
        }
    }
    return result;
}

bool differ_only_by_case(std::string_view first, std::string_view second) {
    const auto lower = [](unsigned char byte) { return std::tolower(byte); };
    return std::ranges::equal(first, second, {}, lower, lower);
}

template <typename T>
std::shared_ptr<const T> match(const ast::Name& name, const Pointers<T>& candidates) {
    Pointers<T> alike;
    for (const auto& candidate : candidates) {
        if (candidate->name == name.text) {
            return candidate;
        }
        if (!name.quoted && differ_only_by_case(candidate->name, name.text)) {
            alike.push_back(candidate);
        }
    }
    return alike.size() == 1 ? alike.front() : nullptr;
}

template <typename T>
std::vector<std::string> names_of(const Pointers<T>& objects) {
    std::vector<std::string> names(objects.size());
    std::ranges::transform(objects, names.begin(), &Object::name);
    return names;
}

/// The database that `name` means: the schema `public` is the current one.
ast::Name holder_name(const ast::TableName& name, std::string_view current) {
    if (name.database && !differ_only_by_case(name.database->text, "public")) {
        return *name.database;
    }
    return {std::string(current), true, name.table.offset};
}

}  // namespace

DatabasePtr Snapshot::find_database(const ast::Name& name) const {
    if (auto exact = std::dynamic_pointer_cast<const Database>(definitions_.find(no_object, name.text))) {
        return exact;
    }
    const DatabasePtr alike = match(name, databases());
    if (!alike && temporary_ && name.text == temporary_->name) {
        return temporary_;
    }
    return alike ? alike : match(name, system_->schemas());
}

DatabasePtr Snapshot::database(const ast::Name& name) const {
    if (DatabasePtr found = find_database(name)) {
        return found;
    }
    throw Error(SqlState::invalid_catalog_name, "database \"{}\" does not exist", name.text)
        .suggesting(name.text, names_of(databases()))
        .at(name.offset);
}

DatabasePtr Snapshot::find_database_of(const ast::TableName& name, std::string_view current) const {
    return find_database(holder_name(name, current));
}

DatabasePtr Snapshot::database_of(const ast::TableName& name, std::string_view current) const {
    return database(holder_name(name, current));
}

DatabasePtr Snapshot::database_of(const Table& table) const {
    if (table.is_temporary) {
        return temporary_;
    }
    return table.system ? system_->find_schema(table.parent)
                        : std::static_pointer_cast<const Database>(definitions_.find(table.parent));
}

std::vector<DatabasePtr> Snapshot::databases() const {
    std::vector<DatabasePtr> all = only<Database>(definitions_.children(no_object));
    const DatabasePtr system = system_->find_schema(system_schema);
    all.insert(std::ranges::lower_bound(all, system->name, {}, &Database::name), system);
    return all;
}

TablePtr Snapshot::find_in(const Database& database, const ast::Name& name) const {
    if (const ObjectPtr exact = definitions_.find(database.id, name.text)) {
        return visible<Table>(exact);
    }
    return match(name, tables(database));
}

TablePtr Snapshot::find_table(const ast::TableName& name, std::string_view current) const {
    if (TablePtr temporary = temporary_ && !name.database ? find_in(*temporary_, name.table) : nullptr) {
        return temporary;
    }
    const DatabasePtr database = find_database_of(name, current);
    const TablePtr found = database ? find_in(*database, name.table) : nullptr;
    return found || name.database ? found : match(name.table, system_->tables(pg_catalog_schema));
}

TablePtr Snapshot::table(const ast::TableName& name, std::string_view current) const {
    if (TablePtr found = find_table(name, current)) {
        return found;
    }
    const DatabasePtr database = database_of(name, current);
    if (definitions_.find(database->id, name.table.text)) {
        throw Error(SqlState::undefined_table, "table \"{}\" is detached", name.table.text)
            .with_hint("ATTACH TABLE brings it back.")
            .at(name.table.offset);
    }
    throw Error(SqlState::undefined_table, "table \"{}\" does not exist in database \"{}\"", name.table.text,
                database->name)
        .suggesting(name.table.text, names_of(tables(*database)))
        .at(name.table.offset);
}

TablePtr Snapshot::find_table(ObjectId id) const {
    if (id >= first_user_object) {
        TablePtr table = visible<Table>(definitions_.find(id));
        const bool is_foreign = table && table->is_temporary && (!temporary_ || table->parent != temporary_->id);
        return is_foreign ? nullptr : table;
    }
    for (const DatabasePtr& schema : system_->schemas()) {
        const std::vector<TablePtr>& tables = system_->tables(schema->id);
        if (const auto found = std::ranges::find(tables, id, &Table::id); found != tables.end()) {
            return *found;
        }
    }
    return nullptr;
}

std::vector<TablePtr> Snapshot::tables(const Database& database) const {
    return system_->find_schema(database.id) ? system_->tables(database.id)
                                             : only<Table>(definitions_.children(database.id));
}

std::vector<TablePtr> Snapshot::detached_tables(const Database& database) const {
    std::vector<TablePtr> detached;
    for (const ObjectPtr& object : definitions_.children(database.id)) {
        if (!visible<Table>(object)) {
            detached.push_back(std::static_pointer_cast<const Table>(object));
        }
    }
    return detached;
}

TablePtr Snapshot::find_detached_table(const Database& database, const ast::Name& name) const {
    return match(name, detached_tables(database));
}

RolePtr Snapshot::find_role(const ast::Name& name) const {
    return match(name, roles());
}

RolePtr Snapshot::role(const ast::Name& name) const {
    if (RolePtr found = find_role(name)) {
        return found;
    }
    throw Error(SqlState::undefined_object, "role \"{}\" does not exist", name.text)
        .suggesting(name.text, names_of(roles()))
        .at(name.offset);
}

RolePtr Snapshot::find_role(ObjectId id) const {
    return visible<Role>(definitions_.find(id));
}

std::vector<RolePtr> Snapshot::roles() const {
    return only<Role>(definitions_.children(role_namespace));
}

std::vector<TablePtr> Snapshot::dependents(const Table& table) const {
    return only<Table>(definitions_.dependents(table.id));
}

std::vector<TablePtr> Snapshot::views_fed_by(const Table& table) const {
    std::vector<TablePtr> views = dependents(table);
    std::erase_if(views, [&](const TablePtr& view) { return view->definition.view_source != table.id; });
    return views;
}

StoredParts Snapshot::parts(const Table& table) const {
    return state(table).active_parts();
}

TableState Snapshot::state(const Table& table) const {
    const TableState* committed = committed_.find(table.id);
    TableState state = committed ? *committed : TableState();
    PartEvents ignored;
    pending_.for_each_between({table.id, 0}, {table.id + 1, 0},
                              [&](const auto& /*key*/, const ChangePtr& change) { state.apply(*change, ignored); });
    return state;
}

}  // namespace howdah
