// ALTER TABLE, and UPDATE and DELETE, which are its mutations under SQL's own syntax.
#include <algorithm>

#include "exec/binder/binder.h"
#include "exec/engines/columns.h"
#include "exec/engines/table_engine.h"
#include "exec/statements/mutation.h"
#include "exec/statements/partitions.h"
#include "exec/statements/statements.h"
#include "sql/printer.h"

namespace howdah {

using Kind = ast::AlterCommand::Kind;

static std::size_t changeable_column(const TableDefinition& table, const ast::Name& name) {
    const std::size_t position = column_position(table, name);
    const ColumnDefinition& column = table.columns[position];
    const bool is_version =
        table.merge.kind == MergeDefinition::Kind::replacing && std::ranges::count(table.merge.columns, position) > 0;
    if (column.in_sorting_key || column.in_partition_key || is_version) {
        throw Error(SqlState::feature_not_supported, "key column \"{}\" cannot be changed", column.name)
            .with_hint("Insert the rows anew and delete the old ones.")
            .at(name.offset);
    }
    return position;
}

static Mutation::Assignment bind_assignment(const ast::Assignment& assignment, const TableDefinition& table,
                                            StatementContext& context) {
    const std::size_t column = changeable_column(table, assignment.column);
    if (assignment.value->as<ast::DefaultValue>() != nullptr) {
        return {column, bind_default(table, column)};
    }
    const Type& type = table.columns[column].type;
    ExpressionPointer value = bind_expression(*assignment.value, table.schema(), context.query, &type);
    try {
        return {column, make_cast(std::move(value), type, CastMode::assign, context.query.settings)};
    } catch (Error& error) {
        throw error.within(fmt::format("column \"{}\"", table.columns[column].name)).at(assignment.value->offset);
    }
}

static Mutation bind_mutation(const ast::AlterCommand& command, const TableDefinition& table,
                              StatementContext& context) {
    Mutation mutation{.condition = command.where ? bind_condition(*command.where, table.schema(), context.query)
                                                 : make_constant(TypeId::uint8, Value::integer(1))};
    if (command.kind == Kind::clear_column) {
        const std::size_t column = changeable_column(table, command.column);
        mutation.assignments.push_back({column, bind_default(table, column)});
    }
    for (const ast::Assignment& assignment : command.assignments) {
        Mutation::Assignment bound = bind_assignment(assignment, table, context);
        if (std::ranges::count(mutation.assignments, bound.column, &Mutation::Assignment::column) > 0) {
            throw Error(SqlState::syntax_error, "column \"{}\" is assigned more than once", assignment.column.text)
                .at(assignment.column.offset);
        }
        mutation.assignments.push_back(std::move(bound));
    }
    return mutation;
}

/// Returns the number of rows that it changed.
static std::uint64_t run_mutation(const ast::AlterCommand& command, const TablePtr& table, StatementContext& context) {
    if (const TableEngine& engine = engine_of(*table); !engine.is_mutable) {
        throw Error(SqlState::feature_not_supported, "engine {} of \"{}\" does not support changing rows", engine.name,
                    table->name);
    }
    if (command.if_exists && !find_column_position(table->definition, command.column)) {
        return 0;
    }
    const PartChoice choice(command.partition, table, context);
    const Mutation mutation = bind_mutation(command, table->definition, context);
    if (context.describe_only()) {
        return 0;
    }
    PartMutator mutator(mutation, *table, context);
    std::vector<MutatedPart> parts;
    for (const StoredPartPtr& part : choice.active_parts(*table, context.transaction)) {
        parts.push_back({part, mutator.mutate(part->rows)});
    }
    context.transaction.mutate(*table, to_sql(command), parts);
    return mutator.rows_changed();
}

static ast::ExpressionPtr or_every_row(const ast::ExpressionPtr& where) {
    return where ? where : ast::make_literal(ast::LiteralKind::integer, "1");
}

Outcome run(const ast::AlterTable& alter, StatementContext& context) {
    const TablePtr table = context.lock_rows(alter.table, LockMode::rewrite);
    for (const ast::AlterCommand& command : alter.commands) {
        if (command.kind == Kind::update || command.kind == Kind::delete_rows || command.kind == Kind::clear_column) {
            run_mutation(command, table, context);
        } else {
            run_partition_command(command, table, context);
        }
    }
    return {.tag = "ALTER TABLE"};
}

Outcome run(const ast::Update& update, StatementContext& context) {
    const ast::AlterCommand command{
        .kind = Kind::update, .assignments = update.assignments, .where = or_every_row(update.where)};
    const TablePtr table = context.lock_rows(update.table, LockMode::rewrite);
    return {.tag = fmt::format("UPDATE {}", run_mutation(command, table, context))};
}

Outcome run(const ast::Delete& deletion, StatementContext& context) {
    const ast::AlterCommand command{.kind = Kind::delete_rows, .where = or_every_row(deletion.where)};
    const TablePtr table = context.lock_rows(deletion.table, LockMode::rewrite);
    return {.tag = fmt::format("DELETE {}", run_mutation(command, table, context))};
}

}  // namespace howdah
