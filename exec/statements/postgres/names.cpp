#include "exec/statements/postgres/names.h"

#include <fmt/format.h>

#include <algorithm>

#include "catalog/login.h"

namespace howdah::postgres {
namespace {

constexpr std::size_t max_name_bytes = 63;

std::string_view noun_of(TableKind kind) {
    switch (kind) {
        case TableKind::view: return "view";
        case TableKind::materialized_view: return "materialized view";
        case TableKind::sequence: return "sequence";
        default: return "table";
    }
}

/// At most `bytes`, cut between characters.
std::string prefix_of(const std::string& text, std::size_t bytes) {
    while (bytes > 0 && bytes < text.size() && (text[bytes] & 0xC0) == 0x80) {
        --bytes;
    }
    return text.substr(0, bytes);
}

/// The longer of the first two parts gives way.
std::string joined_name(const std::string& table, const std::string& columns, const std::string& label) {
    const std::size_t room = max_name_bytes - label.size() - (columns.empty() ? 1 : 2);
    std::size_t table_bytes = table.size();
    std::size_t column_bytes = columns.size();
    while (table_bytes + column_bytes > room) {
        --(table_bytes > column_bytes ? table_bytes : column_bytes);
    }
    return prefix_of(table, table_bytes) + (columns.empty() ? "" : "_" + prefix_of(columns, column_bytes)) + "_" +
           label;
}

}  // namespace

std::string_view noun_of(const Table& table) {
    return noun_of(table.definition.kind);
}

void require_kind(const Table& table, TableKind kind) {
    if (table.definition.kind != kind) {
        throw Error(SqlState::wrong_object_type, "\"{}\" is not a {}", table.name, noun_of(kind));
    }
}

TablePtr lock_relation(const ast::TableName& name, Privilege privilege, bool if_exists, StatementContext& context) {
    Transaction& transaction = context.transaction;
    if (const TablePtr found = transaction.latest_snapshot().find_table(name, context.query.database)) {
        transaction.require(privilege, *found);
    } else if (if_exists) {
        context.notice_missing("relation", name.table);
        return nullptr;
    }
    return transaction.lock_table(name, context.query.database, LockMode::define);
}

TablePtr lock_again(ObjectId table, StatementContext& context) {
    if (TablePtr locked = context.transaction.lock_table(table, LockMode::define)) {
        return locked;
    }
    throw Error(SqlState::undefined_table, "the relation with OID {} has been dropped", table);
}

DatabasePtr schema_to_create_in(const ast::TableName& name, bool temporary, StatementContext& context) {
    Transaction& transaction = context.transaction;
    if (!temporary && !(name.database && name.database->text == "pg_temp")) {
        const Snapshot snapshot = transaction.snapshot();
        if (name.database && !snapshot.find_holder(*name.database, context.query.database)) {
            named_schema(*name.database, context);
        }
        DatabasePtr schema = snapshot.database_of(name, context.query.database);
        transaction.rights().require(Privilege::create, *schema);
        return schema;
    }
    if (name.database && name.database->text != "pg_temp") {
        throw Error(SqlState::invalid_table_definition, "cannot create temporary relation in non-temporary schema")
            .at(name.database->offset);
    }
    transaction.rights().require(Privilege::temporary,
                                 *transaction.snapshot().database({context.query.database, true}));
    transaction.open_temporary_database();
    return transaction.login().temporary_database();
}

DatabasePtr named_schema(const ast::Name& name, StatementContext& context) {
    if (DatabasePtr schema = context.transaction.snapshot().find_schema(name, context.query.database)) {
        return schema;
    }
    throw Error(SqlState::invalid_schema_name, "schema \"{}\" does not exist", name.text).at(name.offset);
}

void require_ownership(bool owns, std::string_view noun, const std::string& name) {
    if (!owns) {
        throw Error(SqlState::insufficient_privilege, "must be owner of {} {}", noun, name);
    }
}

ObjectId new_owner(const ddl::SetOwner& change, bool owns, StatementContext& context) {
    Transaction& transaction = context.transaction;
    const ObjectId role = change.role ? transaction.snapshot().role(*change.role)->id : transaction.login().user().id;
    if (role == public_role) {
        throw Error(SqlState::undefined_object, "role \"public\" stands for everyone, and cannot be an owner");
    }
    if (!owns || !transaction.rights().has_role(role)) {
        transaction.rights().require_superuser("give away what you do not own, or to a role that you do not have");
    }
    return role;
}

TablePtr find_indexed_table(const Snapshot& snapshot, const Database& schema, std::string_view index) {
    for (const TablePtr& table : snapshot.tables(schema)) {
        if (std::ranges::count(table->definition.constraints.keys, index, &TableKey::name) > 0) {
            return table;
        }
    }
    return nullptr;
}

bool is_name_taken(const Database& schema, const std::string& name, StatementContext& context) {
    return context.transaction.lock_object_name(schema, name) ||
           find_indexed_table(context.transaction.latest_snapshot(), schema, name);
}

bool claim_name(const Database& schema, const ast::Name& name, bool if_not_exists, StatementContext& context) {
    if (!is_name_taken(schema, name.text, context)) {
        return true;
    }
    if (!if_not_exists) {
        const bool is_type =
            dynamic_cast<const EnumType*>(context.transaction.lock_object_name(schema, name.text).get());
        throw Error(is_type ? SqlState::duplicate_object : SqlState::duplicate_table, "{} \"{}\" already exists",
                    is_type ? "type" : "relation", name.text)
            .at(name.offset);
    }
    context.client->notice(Error(SqlState::duplicate_table, "relation \"{}\" already exists, skipping", name.text));
    return false;
}

std::string choose_name(const std::string& table, const std::vector<std::string>& columns, std::string_view label,
                        const std::function<bool(const std::string&)>& is_taken) {
    const std::string middle = fmt::to_string(fmt::join(columns, "_"));
    std::string name = joined_name(table, middle, std::string(label));
    for (std::size_t attempt = 1; is_taken(name); ++attempt) {
        name = joined_name(table, middle, fmt::format("{}{}", label, attempt));
    }
    return name;
}

std::string clipped(const ast::Name& name) {
    return prefix_of(name.text, max_name_bytes);
}

}  // namespace howdah::postgres
