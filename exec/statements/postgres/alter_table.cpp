#include "exec/statements/postgres/alter_table.h"

#include <algorithm>

#include "exec/statements/postgres/columns.h"
#include "exec/statements/postgres/constraints.h"
#include "exec/statements/postgres/dependents.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/sequences.h"
#include "exec/statements/postgres/statements.h"
#include "exec/statements/postgres/stored_expressions.h"
#include "exec/statements/view_query.h"

namespace howdah::postgres {
namespace {

template <typename... Actions>
bool is_one_of(const ddl::TableAction& action) {
    return (std::holds_alternative<Actions>(action) || ...);
}

/// As in PostgreSQL, the actions of one statement run by kind, so that none depends on how they were listed.
int pass_of(const ddl::TableAction& action) {
    const auto* set_default = std::get_if<ddl::SetDefault>(&action);
    if (is_one_of<ddl::DropColumn, ddl::DropConstraint, ddl::DropExpression>(action) ||
        (set_default && !set_default->value)) {
        return 0;
    }
    if (const auto* constraint = std::get_if<ddl::Constraint>(&action)) {
        return constraint->kind == ddl::Constraint::Kind::foreign_key ? 4 : 3;
    }
    return is_one_of<ddl::SetColumnType, ddl::AddColumn>(action) ? 1
           : is_one_of<ddl::ValidateConstraint>(action)          ? 5
                                                                 : 2;
}

void require_allowed(const ddl::TableAction& action, const Table& table) {
    if (is_one_of<ddl::SetOwner, ddl::SetSchema, ddl::RenameTo, ddl::StorageHint>(action)) {
        return;
    }
    if (!table.definition.is_postgres) {
        throw Error(SqlState::feature_not_supported, "this form of ALTER is not supported for ClickHouse {} \"{}\"",
                    noun_of(table), table.name)
            .with_hint("Use ADD COLUMN, MODIFY COLUMN, RENAME COLUMN, DROP COLUMN or ADD CONSTRAINT name CHECK.");
    }
    if (!is_one_of<ddl::RenameColumn>(action) || table.definition.sequence) {
        require_kind(table, TableKind::table);
    }
}

/// In PostgreSQL each USING sees the row as it was before the statement. Here it would see what earlier ones made.
void require_independent_conversions(const std::vector<ddl::TableAction>& actions) {
    std::vector<std::string> converted;
    for (const ddl::TableAction& action : actions) {
        const auto* set = std::get_if<ddl::SetColumnType>(&action);
        if (set == nullptr) {
            continue;
        }
        for (const std::string& column : columns_read(set->conversion)) {
            if (std::ranges::count(converted, ast::lower_case(column)) > 0) {
                throw Error(SqlState::feature_not_supported,
                            "USING cannot read column \"{}\" after the same statement has changed its type", column)
                    .with_hint("List this ALTER COLUMN first, or use two statements.")
                    .at(set->conversion->offset);
            }
        }
        converted.push_back(ast::lower_case(set->column.text));
    }
}

}  // namespace

void change(const ddl::SetOwner& set, const Table& table, StatementContext& context) {
    Transaction& transaction = context.transaction;
    const ObjectId owner =
        new_owner(set, transaction.rights().owns(*transaction.snapshot().database_of(table), table), context);
    if (table.definition.is_postgres && table.definition.definer != no_object) {
        TableDefinition definition = table.definition;
        definition.definer = owner;
        transaction.alter_table(table, std::move(definition));
    }
    transaction.change_owner(table, owner);
    for (const ObjectId sequence : owned_sequences(table)) {
        transaction.change_owner(*lock_again(sequence, context), owner);
    }
}

void change(const ddl::SetSchema& set, const Table& table, StatementContext& context) {
    const DatabasePtr schema = named_schema(set.schema, context);
    context.transaction.rights().require(Privilege::create, *schema);
    context.transaction.require(Privilege::drop, table);
    if (schema->id != table.parent) {
        move_relation(table, *schema, {table.name}, context);
    }
}

void change(const ddl::RenameTo& rename, const Table& table, StatementContext& context) {
    move_relation(table, *context.transaction.snapshot().database_of(table), rename.name, context);
}

void change(const ddl::StorageHint& /*hint*/, const Table& /*table*/, StatementContext& /*context*/) {}

bool takes_postgres_reading(const ast::AlterTable& alter, StatementContext& context) {
    const TablePtr table = context.transaction.latest_snapshot().find_table(alter.table, context.query.database);
    const bool is_postgres = table && table->definition.is_postgres;
    if (is_postgres && !alter.postgres) {
        throw Error(SqlState::feature_not_supported,
                    "ClickHouse's forms of ALTER TABLE are not supported for Postgres-style table \"{}\"", table->name)
            .with_hint("Use ALTER COLUMN, COMMENT ON, CREATE INDEX, UPDATE or DELETE.")
            .at(alter.commands[0].offset);
    }
    return is_postgres || alter.commands.empty();
}

Outcome alter_table(const ast::AlterTable& alter, StatementContext& context) {
    const ddl::AlterTable& written = *alter.postgres;
    const TablePtr found =
        context.describe_only() ? nullptr : lock_relation(alter.table, Privilege::alter, written.if_exists, context);
    if (!found) {
        return {.tag = written.tag};
    }
    require_independent_conversions(written.actions);
    std::vector<ddl::TableAction> actions = written.actions;
    std::ranges::stable_sort(actions, {}, pass_of);
    for (const ddl::TableAction& action : actions) {
        const TablePtr table = lock_again(found->id, context);
        require_allowed(action, *table);
        std::visit([&](const auto& node) { change(node, *table, context); }, action);
    }
    check_dependent_views(*lock_again(found->id, context), false, context);
    return {.tag = written.tag};
}

}  // namespace howdah::postgres
