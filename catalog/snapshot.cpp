#include "catalog/snapshot.h"

#include <algorithm>

#include "catalog/system_table.h"
#include "core/ascii.h"
#include "core/error.h"
#include "storage/rows/folding.h"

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

template <typename T>
std::shared_ptr<const T> match(const ast::Name& name, const Pointers<T>& candidates) {
    Pointers<T> alike;
    for (const auto& candidate : candidates) {
        if (candidate->name == name.text) {
            return candidate;
        }
        if (!name.quoted && equal_ignoring_case(candidate->name, name.text)) {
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

ast::Name exactly(std::string_view name, std::size_t offset = 0) {
    return {std::string(name), true, offset};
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
        .with_hint("A new server has the database \"default\". SHOW DATABASES lists them all.")
        .suggesting(name.text, names_of(databases()))
        .at(name.offset);
}

std::vector<DatabasePtr> Snapshot::schemas(const Database& database) const {
    return only<Database>(definitions_.children(schemas_of(database.id)));
}

DatabasePtr Snapshot::find_schema_of(const DatabasePtr& database, const ast::Name& name) const {
    if (!database || equal_ignoring_case(name.text, "public")) {
        return database && database->has_public_schema ? database : nullptr;
    }
    return match(name, schemas(*database));
}

DatabasePtr Snapshot::find_schema(const ast::Name& name, std::string_view current) const {
    if (DatabasePtr created = find_schema_of(find_database(exactly(current)), name)) {
        return created;
    }
    return temporary_ && name.text == temporary_->name ? temporary_ : match(name, system_->schemas());
}

std::vector<DatabasePtr> Snapshot::searched_schemas(std::string_view current) const {
    static const std::vector<std::string> only_public = {"public"};
    std::vector<DatabasePtr> found;
    for (const std::string& name : search_path_ ? search_path_->schemas : only_public) {
        if (DatabasePtr schema = find_schema(exactly(name), current)) {
            found.push_back(std::move(schema));
        }
    }
    return found;
}

DatabasePtr Snapshot::find_holder(const ast::Name& name, std::string_view current) const {
    if (DatabasePtr schema = find_schema_of(find_database(exactly(current)), name)) {
        return schema;
    }
    const std::size_t dot = name.text.find('.');
    if (DatabasePtr database = find_database(name); database || dot == std::string::npos) {
        return database;
    }
    return find_schema_of(find_database({name.text.substr(0, dot)}), {name.text.substr(dot + 1)});
}

ast::Name Snapshot::holder_name(const Database& holder) const {
    if (!holder.is_schema()) {
        return exactly(match(exactly(holder.name), schemas(holder)) ? holder.name + ".public" : holder.name);
    }
    return exactly(definitions_.find(holder.database_id())->name + "." + holder.name);
}

DatabasePtr Snapshot::database_of(const ast::TableName& name, std::string_view current) const {
    if (DatabasePtr named = name.database ? find_holder(*name.database, current) : nullptr) {
        return named;
    }
    if (name.database && !equal_ignoring_case(name.database->text, "public")) {
        return database(*name.database);
    }
    database(exactly(current, name.table.offset));
    const std::vector<DatabasePtr> searched = searched_schemas(current);
    if (name.database || searched.empty()) {
        throw Error(SqlState::invalid_schema_name, "{}",
                    name.database ? "schema \"public\" does not exist" : "no schema has been selected to create in")
            .at(name.table.offset);
    }
    return searched.front();
}

EnumTypePtr Snapshot::find_type(const ast::TableName& name, std::string_view current) const {
    for (const DatabasePtr& schema :
         name.database ? std::vector{find_holder(*name.database, current)} : searched_schemas(current)) {
        if (EnumTypePtr type = schema ? visible<EnumType>(definitions_.find(schema->id, name.table.text)) : nullptr) {
            return type;
        }
    }
    return nullptr;
}

std::vector<EnumTypePtr> Snapshot::types(const Database& schema) const {
    return only<EnumType>(definitions_.children(schema.id));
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
    if (name.database) {
        const DatabasePtr holder = find_holder(*name.database, current);
        return holder ? find_in(*holder, name.table) : nullptr;
    }
    for (const DatabasePtr& schema : searched_schemas(current)) {
        if (TablePtr found = find_in(*schema, name.table)) {
            return found;
        }
    }
    return match(name.table, system_->tables(pg_catalog_schema));
}

TablePtr Snapshot::table(const ast::TableName& name, std::string_view current) const {
    if (TablePtr found = find_table(name, current)) {
        return found;
    }
    const bool has_no_place = !name.database && searched_schemas(current).empty();
    const DatabasePtr database = has_no_place ? this->database(exactly(current)) : database_of(name, current);
    if (find_detached_table(*database, exactly(name.table.text))) {
        throw Error(SqlState::undefined_table, "table \"{}\" is detached", name.table.text)
            .with_hint("ATTACH TABLE brings it back.")
            .at(name.table.offset);
    }
    throw Error(SqlState::undefined_table, "table \"{}\" does not exist in {} \"{}\"", name.table.text,
                database->is_schema() ? "schema" : "database", database->name)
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
        if (auto table = std::dynamic_pointer_cast<const Table>(object); table && !visible<Table>(object)) {
            detached.push_back(std::move(table));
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
    std::vector<TablePtr> views = only<Table>(definitions_.dependents(table.id));
    std::erase_if(views, [&](const TablePtr& view) {
        return view->definition.view_source != table.id && view->definition.view_target != table.id;
    });
    return views;
}

std::vector<TablePtr> Snapshot::needing(ObjectId object) const {
    std::vector<TablePtr> tables = only<Table>(definitions_.dependents(object));
    std::erase_if(tables, [&](const TablePtr& table) {
        const TableDefinition& definition = table->definition;
        return !find_table(table->id) || definition.view_source == object || definition.view_target == object;
    });
    return tables;
}

std::vector<TablePtr> Snapshot::views_fed_by(const Table& table) const {
    std::vector<TablePtr> views = dependents(table);
    std::erase_if(views, [&](const TablePtr& view) { return view->definition.view_source != table.id; });
    return views;
}

StoredParts Snapshot::parts(const Table& table) const {
    return table.format ? folded_parts(table.format->layout, state(table), own_rows(table)) : StoredParts();
}

RecentRows Snapshot::own_rows(const Table& table) const {
    const RecentRows* own = own_rows_.find(table.id);
    return own != nullptr ? *own : RecentRows();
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
