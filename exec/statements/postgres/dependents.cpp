#include "exec/statements/postgres/dependents.h"

#include <algorithm>

#include "exec/statements/drop.h"
#include "exec/statements/postgres/columns.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/sequences.h"
#include "exec/statements/postgres/stored_expressions.h"
#include "exec/statements/postgres/table_storage.h"
#include "exec/statements/postgres/view_names.h"

namespace howdah::postgres {
namespace {

std::string description_of(const Table& table) {
    return fmt::format("{} {}", noun_of(table), table.name);
}

/// Takes from `table` its foreign keys to `going`, or the defaults and checks that draw from it.
void release(const Table& table, const Table& going, bool cascade, StatementContext& context) {
    TableDefinition definition = table.definition;
    const auto goes_if = [&](bool depends, std::string_view what, const std::string& name) {
        if (depends) {
            allow_cascade(description_of(going), fmt::format("{} {} of table {}", what, name, table.name), cascade,
                          context);
        }
        return depends;
    };
    const auto draws = [&](const ast::ExpressionPtr& value) {
        return std::ranges::count(sequences_used(value), going.id) > 0;
    };
    std::erase_if(definition.constraints.foreign_keys, [&](const ForeignKey& key) {
        return goes_if(key.referenced_table == going.id, "constraint", key.name);
    });
    std::erase_if(definition.constraints.checks, [&](const CheckConstraint& check) {
        return goes_if(draws(check.condition), "constraint", check.name);
    });
    for (ColumnDefinition& column : definition.columns) {
        if (column.owned_sequence == going.id && column.identity != Identity::none) {
            throw Error(SqlState::dependent_objects_still_exist,
                        "cannot drop sequence {} because column {} of table {} requires it", going.name, column.name,
                        table.name);
        }
        if (goes_if(draws(column.default_expression), "default value for column", column.name)) {
            column.default_expression = nullptr;
            column.default_kind = ast::DefaultKind::none;
        }
        column.owned_sequence = column.owned_sequence == going.id ? no_object : column.owned_sequence;
    }
    // Other tables that it needs may be going too, so its `needs` are not worked out anew.
    std::erase(definition.needs, going.id);
    context.transaction.alter_table(table, std::move(definition));
}

void add_once(std::vector<ObjectId>& ids, ObjectId id) {
    if (std::ranges::count(ids, id) == 0) {
        ids.push_back(id);
    }
}

}  // namespace

void allow_cascade(const std::string& dropped, const std::string& dependent, bool cascade, StatementContext& context) {
    if (!cascade) {
        throw Error(SqlState::dependent_objects_still_exist, "cannot drop {} because other objects depend on it",
                    dropped)
            .with_detail("{} depends on {}", dependent, dropped)
            .with_hint("Use DROP ... CASCADE to drop the dependent objects too.");
    }
    context.client->notice(Error(SqlState::successful_completion, "drop cascades to {}", dependent));
}

void drop_relations(std::vector<ObjectId> relations, bool cascade, StatementContext& context) {
    Transaction& transaction = context.transaction;
    for (std::size_t next = 0; next < relations.size(); ++next) {
        const TablePtr table = transaction.lock_table(relations[next], LockMode::define);
        if (!table) {
            continue;
        }
        for (const ObjectId sequence : owned_sequences(*table)) {
            add_once(relations, sequence);
        }
        for (const TablePtr& dependent : transaction.snapshot().needing(table->id)) {
            if (std::ranges::count(relations, dependent->id) > 0) {
                continue;
            }
            if (dependent->definition.view_query.empty()) {
                release(*lock_again(dependent->id, context), *table, cascade, context);
            } else {
                allow_cascade(description_of(*table), description_of(*dependent), cascade, context);
                relations.push_back(dependent->id);
            }
        }
    }
    for (const ObjectId id : relations) {
        if (const TablePtr table = transaction.snapshot().find_table(id)) {
            prepare_to_drop(*table, context);
            transaction.drop_table(*table);
        }
    }
}

void drop_type(const EnumType& type, bool cascade, StatementContext& context) {
    Transaction& transaction = context.transaction;
    for (const TablePtr& dependent : transaction.snapshot().needing(type.id)) {
        if (!transaction.lock_table(dependent->id, LockMode::define)) {
            continue;
        }
        if (!dependent->definition.view_query.empty()) {
            allow_cascade("type " + type.name, description_of(*dependent), cascade, context);
            drop_relations({dependent->id}, true, context);
            continue;
        }
        for (const ColumnDefinition& column : dependent->definition.columns) {
            if (const DeclaredName* declared = enum_of(column.type); declared && declared->oid == Oid{type.id}) {
                allow_cascade("type " + type.name, fmt::format("column {} of table {}", column.name, dependent->name),
                              cascade, context);
                change(ddl::DropColumn{{column.name, true}, true, true}, *lock_again(dependent->id, context), context);
            }
        }
    }
    transaction.drop_object(type);
}

void add_referencing_tables(std::vector<TablePtr>& tables, bool cascade, StatementContext& context) {
    for (std::size_t next = 0; next < tables.size(); ++next) {
        const TablePtr table = tables[next];
        for (const TablePtr& other : context.transaction.snapshot().needing(table->id)) {
            if (other->definition.kind != TableKind::table || std::ranges::count(tables, other->id, &Table::id) > 0) {
                continue;
            }
            if (!cascade) {
                throw Error(SqlState::feature_not_supported,
                            "cannot truncate a table referenced in a foreign key constraint")
                    .with_detail(R"(Table "{}" references "{}".)", other->name, table->name)
                    .with_hint("Truncate table \"{}\" at the same time, or use TRUNCATE ... CASCADE.", other->name);
            }
            context.transaction.require(Privilege::truncate, *other);
            context.client->notice(
                Error(SqlState::successful_completion, "truncate cascades to table \"{}\"", other->name));
            tables.push_back(lock_again(other->id, context));
        }
    }
}

void move_relation(const Table& table, const Database& schema, const ast::Name& name, StatementContext& context) {
    Transaction& transaction = context.transaction;
    const Snapshot before = transaction.snapshot();
    if (table.definition.is_postgres && before.database_of(table)->database_id() != schema.database_id()) {
        throw Error(SqlState::feature_not_supported, "Postgres-style {} \"{}\" cannot move to another database",
                    noun_of(table), table.name);
    }
    if (table.definition.is_postgres) {
        claim_name(schema, name, false, context);
    }
    if (schema.id != table.parent) {
        for (const TableKey& key : table.definition.constraints.keys) {
            claim_name(schema, {key.name}, false, context);
        }
        for (const ObjectId id : owned_sequences(table)) {
            const TablePtr sequence = lock_again(id, context);
            move_relation(*sequence, schema, {sequence->name}, context);
        }
    }
    transaction.rename_table(table, schema, name.text);
    repoint_views(table.id, before, context);
}

}  // namespace howdah::postgres
