#include "exec/statements/postgres/schemas.h"

#include <algorithm>

#include "catalog/login.h"
#include "catalog/postgres/extensions.h"
#include "exec/binder/binder.h"
#include "exec/statements/postgres/dependents.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/statements.h"
#include "exec/statements/postgres/view_names.h"

namespace howdah::postgres {
namespace {

DatabasePtr current_database(StatementContext& context) {
    return context.transaction.snapshot().database({context.query.database, true});
}

/// Locks the name, and gives whether the database has such a schema.
bool is_schema_taken(const Database& database, const ast::Name& name, StatementContext& context) {
    if (name.text.starts_with("pg_")) {
        throw Error(SqlState::reserved_name, "unacceptable schema name \"{}\"", name.text)
            .with_detail("The prefix \"pg_\" is reserved for system schemas.")
            .at(name.offset);
    }
    context.transaction.lock_schema_name(database, name.text);
    return context.transaction.snapshot().find_schema({name.text, true}, database.name) != nullptr;
}

void rename_schema(const Database& schema, const ast::Name& name, StatementContext& context) {
    Transaction& transaction = context.transaction;
    if (!schema.is_schema() || name.text == "public") {
        throw Error(SqlState::feature_not_supported, "renaming a schema from or to \"public\" is not supported");
    }
    if (is_schema_taken(*current_database(context), name, context)) {
        throw Error(SqlState::duplicate_schema, "schema \"{}\" already exists", name.text).at(name.offset);
    }
    transaction.lock_object(schema.id, LockMode::define);
    const Snapshot before = transaction.snapshot();
    transaction.alter_database(schema, [&](Database& changed) { changed.name = name.text; });
    repoint_views_into(schema, before, context);
}

void drop_contents(const Database& schema, const std::string& dropped, bool cascade, StatementContext& context) {
    Transaction& transaction = context.transaction;
    const Snapshot snapshot = transaction.snapshot();
    if (const std::vector<TablePtr> detached = snapshot.detached_tables(schema); !detached.empty()) {
        throw Error(SqlState::dependent_objects_still_exist, "{} has the detached table {}", dropped,
                    detached[0]->name);
    }
    std::vector<ObjectId> relations;
    for (const TablePtr& table : snapshot.tables(schema)) {
        allow_cascade(dropped, fmt::format("{} {}", noun_of(*table), table->name), cascade, context);
        relations.push_back(table->id);
    }
    drop_relations(std::move(relations), true, context);
    for (const EnumTypePtr& type : snapshot.types(schema)) {
        allow_cascade(dropped, "type " + type->name, cascade, context);
        transaction.lock_object(type->id, LockMode::define);
        drop_type(*type, true, context);
    }
}

}  // namespace

DatabasePtr owned_holder(ddl::ObjectKind kind, const ast::Name& name, StatementContext& context) {
    const bool is_schema = kind == ddl::ObjectKind::schema;
    DatabasePtr holder = is_schema ? named_schema(name, context) : context.transaction.snapshot().database(name);
    const bool is_stored = context.transaction.snapshot().find_object(holder->id) != nullptr;
    require_ownership(is_stored && context.transaction.rights().owns(*holder), is_schema ? "schema" : "database",
                      name.text);
    return holder;
}

void rename_database(const Database& database, const std::string& name, StatementContext& context) {
    context.transaction.lock_object(database.id, LockMode::define);
    const Snapshot before = context.transaction.snapshot();
    context.transaction.rename_database(database, name);
    repoint_views_into(database, before, context);
}

void alter_holder(const ddl::AlterObject& alter, StatementContext& context) {
    const DatabasePtr holder = owned_holder(alter.kind, alter.name.table, context);
    const auto* rename = std::get_if<ddl::RenameTo>(&alter.action);
    if (const auto* set = std::get_if<ddl::SetOwner>(&alter.action)) {
        const ObjectId owner = new_owner(*set, true, context);
        context.transaction.alter_database(*holder, [&](Database& changed) { changed.owner = owner; });
    } else if (rename != nullptr && alter.kind == ddl::ObjectKind::schema) {
        rename_schema(*holder, rename->name, context);
    } else if (rename != nullptr) {
        context.transaction.rights().require_superuser("rename a database");
        rename_database(*holder, rename->name.text, context);
    } else if (std::holds_alternative<ddl::SetSchema>(alter.action)) {
        throw Error(SqlState::syntax_error, "a schema or a database lies in no schema");
    }
}

void drop_schema(const ast::Name& name, const ddl::Drop& drop, StatementContext& context) {
    Transaction& transaction = context.transaction;
    if (drop.if_exists && !transaction.snapshot().find_schema(name, context.query.database)) {
        return context.notice_missing("schema", name);
    }
    const DatabasePtr schema = owned_holder(ddl::ObjectKind::schema, name, context);
    transaction.lock_object(schema->id, LockMode::define);
    drop_contents(*schema, "schema " + name.text, drop.cascade, context);
    if (schema->is_schema()) {
        transaction.drop_database(*schema);
    } else {
        transaction.alter_database(*schema, [](Database& changed) {
            changed.has_public_schema = false;
            changed.extensions.clear();
        });
    }
}

void drop_extension(const ast::Name& name, bool if_exists, StatementContext& context) {
    const DatabasePtr database = current_database(context);
    if (std::ranges::count(database->extensions, name.text) > 0) {
        context.transaction.rights().require(Privilege::create, *database);
        context.transaction.alter_database(*database,
                                           [&](Database& changed) { std::erase(changed.extensions, name.text); });
    } else if (if_exists) {
        context.notice_missing("extension", name);
    } else {
        throw Error(SqlState::undefined_object, "extension \"{}\" does not exist", name.text).at(name.offset);
    }
}

Outcome run(const ddl::CreateSchema& create, StatementContext& context) {
    Transaction& transaction = context.transaction;
    const DatabasePtr database = current_database(context);
    transaction.rights().require(Privilege::create, *database);
    if (is_schema_taken(*database, create.name, context)) {
        if (!create.if_not_exists) {
            throw Error(SqlState::duplicate_schema, "schema \"{}\" already exists", create.name.text)
                .at(create.name.offset);
        }
        context.client->notice(
            Error(SqlState::duplicate_schema, "schema \"{}\" already exists, skipping", create.name.text));
    } else if (create.name.text == "public") {
        transaction.alter_database(*database, [](Database& changed) { changed.has_public_schema = true; });
    } else {
        auto schema = std::make_shared<Database>();
        schema->id = transaction.new_object_id();
        schema->parent = schemas_of(database->id);
        schema->name = create.name.text;
        schema->owner = new_owner({create.owner}, true, context);
        transaction.put_object(std::move(schema));
    }
    return {.tag = "CREATE SCHEMA"};
}

Outcome run(const ddl::CreateExtension& create, StatementContext& context) {
    const std::string& name = create.name.text;
    if (std::ranges::count(extensions, name, &Extension::name) == 0) {
        throw Error(SqlState::feature_not_supported, "extension \"{}\" is not supported", name)
            .with_hint("pg_available_extensions lists those whose functions are built in.")
            .at(create.name.offset);
    }
    const DatabasePtr database = current_database(context);
    if (!is_installed(name, *database)) {
        context.transaction.rights().require(Privilege::create, *database);
        context.transaction.alter_database(*database, [&](Database& changed) {
            std::erase(changed.extensions, name);
            changed.extensions.push_back(name);
        });
    } else if (create.if_not_exists) {
        context.client->notice(Error(SqlState::duplicate_object, "extension \"{}\" already exists, skipping", name));
    } else {
        throw Error(SqlState::duplicate_object, "extension \"{}\" already exists", name).at(create.name.offset);
    }
    return {.tag = "CREATE EXTENSION"};
}

Outcome run(const ddl::SetDatabaseSetting& set, StatementContext& context) {
    const DatabasePtr database = owned_holder(ddl::ObjectKind::database, set.database, context);
    if (Settings tried = Settings::for_postgres_port(); set.setting) {
        apply_settings({*set.setting}, tried);
    }
    context.transaction.alter_database(*database, [&](Database& changed) {
        std::erase_if(changed.session_settings, [&](const ast::Setting& old) {
            return !set.setting || ast::lower_case(old.name.text) == ast::lower_case(set.setting->name.text);
        });
        if (set.setting && set.setting->value) {
            changed.session_settings.push_back(*set.setting);
        }
    });
    return {.tag = "ALTER DATABASE"};
}

}  // namespace howdah::postgres
