// ALTER TABLE: hands each command to the file that runs it.
#include <algorithm>

#include "exec/engines/table_engine.h"
#include "exec/engines/table_sources.h"
#include "exec/rows/row_table.h"
#include "exec/statements/expiry.h"
#include "exec/statements/mutation_commands.h"
#include "exec/statements/partitions.h"
#include "exec/statements/postgres/statements.h"
#include "exec/statements/postgres/view_columns.h"
#include "exec/statements/redefinition.h"
#include "exec/statements/statements.h"
#include "exec/statements/view_query.h"
#include "sql/printer.h"

namespace howdah {

using Kind = ast::AlterCommand::Kind;

static void apply_expiry(const std::optional<ast::Partition>& partition, const ast::TableName& name,
                         StatementContext& context) {
    const TablePtr table = context.lock_rows(name, LockMode::rewrite);
    const PartChoice choice(partition, table, context);
    if (!context.describe_only()) {
        expire_rows(*table, choice, context);
        context.transaction.mutate(*table, "MATERIALIZE TTL", {});
    }
}

static void run_row_command(const ast::AlterCommand& command, const ast::TableName& name, StatementContext& context) {
    if (const TablePtr table = context.transaction.latest_snapshot().find_table(name, context.query.database);
        table && has_row_ids(*holder_of(context.transaction.latest_snapshot(), table))) {
        throw Error(SqlState::feature_not_supported, "this command is not supported on Postgres-style table \"{}\"",
                    name.table.text)
            .with_hint("It would bypass the table's constraints. Use UPDATE, DELETE or TRUNCATE.")
            .at(command.offset);
    }
    switch (command.kind) {
        case Kind::update:
        case Kind::delete_rows:
        case Kind::clear_column:
        case Kind::materialize_column: run_mutation(command, name, context); break;
        case Kind::materialize_ttl:
            if (!has_expiry(context.lock_rows(name, LockMode::rewrite)->definition)) {
                throw Error(SqlState::invalid_table_definition, "table \"{}\" has no TTL", name.table.text)
                    .at(command.offset);
            }
            apply_expiry(command.partition, name, context);
            break;
        case Kind::tune: require_merge_tree(*context.lock_rows(name, LockMode::insert), "this command"); break;
        default: run_partition_command(command, context.lock_rows(name, LockMode::rewrite), context);
    }
}

static bool changes_definition(const ast::AlterCommand& command) {
    return edits_definition(command) || command.kind == Kind::modify_query;
}

static std::string expiry_clauses(const TableDefinition& table) {
    std::string text = to_sql(table.storage.ttl);
    for (const ColumnDefinition& column : table.columns) {
        text += column.ttl ? fmt::format("; {} {}", column.name, to_sql(*column.ttl)) : "";
    }
    return text;
}

/// Runs commands that follow each other as one change, so that the parts are converted once.
static void run_definition_commands(std::span<const ast::AlterCommand> commands, const ast::TableName& name,
                                    StatementContext& context) {
    TablePtr table = context.transaction.lock_table(name, context.query.database, LockMode::define);
    Redefinition change(table->definition);
    const std::string old_expiry = expiry_clauses(table->definition);
    std::string text;
    bool has_new_query = false;
    for (const ast::AlterCommand& command : commands) {
        if (command.kind == Kind::modify_query) {
            table = modify_view_query(table, *command.query, context);
            change.definition.view_query = table->definition.view_query;
            change.definition.view_source = table->definition.view_source;
            if (!table->format) {
                change = Redefinition(table->definition);
            }
            has_new_query = true;
            continue;
        }
        if (!table->definition.storage.engine && command.kind != Kind::modify_comment) {
            throw Error(SqlState::wrong_object_type, "view \"{}\" has no columns or storage of its own", table->name)
                .with_hint("Change its query, or the table that it fills.")
                .at(command.offset);
        }
        edit_definition(command, table->definition, change);
        text += (text.empty() ? "" : ", ") + to_sql(command);
    }
    const TablePtr before = std::exchange(table, redefine_table(*table, std::move(change), text, context));
    check_dependent_views(*table, has_new_query, context);
    postgres::require_fitting_views(*before, "cannot change a column used by a view", context);
    const auto sets_expiry = [](const ast::AlterCommand& command) {
        return command.declaration.ttl || !command.storage.ttl.empty();
    };
    if (std::ranges::none_of(commands, sets_expiry) || expiry_clauses(table->definition) == old_expiry) {
        return;
    }
    check_new_expiry(table->definition, context.query.settings);
    if (context.query.settings.materialize_ttl_after_modify) {
        apply_expiry(std::nullopt, name, context);
    }
}

Outcome run(const ast::AlterTable& alter, StatementContext& context) {
    if (postgres::takes_postgres_reading(alter, context)) {
        return postgres::alter_table(alter, context);
    }
    const std::vector<ast::AlterCommand>& commands = alter.commands;
    for (auto next = commands.begin(); next != commands.end();) {
        const auto end = std::find_if_not(next, commands.end(), changes_definition);
        if (end == next) {
            run_row_command(*next++, alter.table, context);
        } else if (context.describe_only()) {
            break;  // What follows may read columns that do not exist yet.
        } else {
            run_definition_commands({std::exchange(next, end), end}, alter.table, context);
        }
    }
    return {.tag = "ALTER TABLE"};
}

}  // namespace howdah
