#include "exec/statements/mutation_commands.h"

#include <algorithm>

#include "exec/binder/binder.h"
#include "exec/engines/columns.h"
#include "exec/engines/table_engine.h"
#include "exec/planner/planner.h"
#include "exec/statements/mutation.h"
#include "exec/statements/partitions.h"
#include "exec/statements/returning.h"
#include "sql/printer.h"

namespace howdah {

using Kind = ast::AlterCommand::Kind;

static std::size_t changeable_column(const TableDefinition& table, const ast::Name& name) {
    const std::size_t position = column_position(table, name);
    try {
        require_changeable(table, position);
    } catch (Error& error) {
        throw error.at(name.offset);
    }
    return position;
}

/// What a mutation may read: the table's columns, and then `_part` and `_partition_id`.
static Schema readable_columns(const TableDefinition& table) {
    Schema columns = table.schema();
    for (const char* name : {"_part", "_partition_id"}) {
        const bool is_virtual = table.is_merge_tree() && std::ranges::count(columns, name, &NamedType::name) == 0;
        columns.push_back({is_virtual ? name : "", TypeId::string});
    }
    return columns;
}

static Mutation::Assignment bind_assignment(const ast::Assignment& assignment, const TableDefinition& table,
                                            const ast::TableName& name, StatementContext& context) {
    const std::size_t column = changeable_column(table, assignment.column);
    const ColumnDefinition& definition = table.columns[column];
    if (assignment.value->as<ast::DefaultValue>() != nullptr) {
        return {column, bind_default(table, column)};
    }
    if (definition.default_kind == ast::DefaultKind::materialized) {
        throw Error(SqlState::invalid_column_reference, "MATERIALIZED column \"{}\" cannot be assigned",
                    definition.name)
            .with_hint("It follows the columns that it is computed from.")
            .at(assignment.column.offset);
    }
    const ExpressionPointer value =
        bind_expression(*assignment.value, readable_columns(table), context.query, &definition.type, &name);
    try {
        return {column,
                make_cast(expand_aliases(value, table), definition.type, CastMode::assign, context.query.settings)};
    } catch (Error& error) {
        throw error.within(fmt::format("column \"{}\"", definition.name)).at(assignment.value->offset);
    }
}

static Mutation bind_mutation(const ast::AlterCommand& command, const TableDefinition& table,
                              const ast::TableName& name, StatementContext& context) {
    Mutation mutation{.condition = make_constant(TypeId::uint8, Value::integer(1))};
    if (command.where) {
        mutation.condition =
            expand_aliases(bind_condition(*command.where, readable_columns(table), context.query, &name), table);
    }
    if (command.kind == Kind::clear_column || command.kind == Kind::materialize_column) {
        const std::size_t column = changeable_column(table, command.column);
        if (command.kind == Kind::materialize_column && !table.columns[column].default_expression) {
            throw Error(SqlState::invalid_table_definition, "column \"{}\" has no expression to materialize",
                        command.column.text)
                .at(command.column.offset);
        }
        // Every row has held a value since the column was added, so only a MATERIALIZED one can be out of date.
        if (command.kind == Kind::materialize_column &&
            table.columns[column].default_kind != ast::DefaultKind::materialized) {
            mutation.condition = make_constant(TypeId::uint8, Value::integer(0));
        }
        mutation.assignments.push_back({column, expand_aliases(bind_default(table, column), table)});
    }
    for (const ast::Assignment& assignment : command.assignments) {
        Mutation::Assignment bound = bind_assignment(assignment, table, name, context);
        if (std::ranges::count(mutation.assignments, bound.column, &Mutation::Assignment::column) > 0) {
            throw Error(SqlState::syntax_error, "column \"{}\" is assigned more than once", assignment.column.text)
                .at(assignment.column.offset);
        }
        mutation.assignments.push_back(std::move(bound));
    }
    return mutation;
}

static std::vector<ExpressionPointer*> expressions_of(Mutation& mutation) {
    std::vector<ExpressionPointer*> all = {&mutation.condition};
    for (Mutation::Assignment& assignment : mutation.assignments) {
        all.push_back(&assignment.value);
    }
    return all;
}

static bool reads_rows(Mutation& mutation) {
    return std::ranges::any_of(expressions_of(mutation),
                               [](const ExpressionPointer* expression) { return !columns_of(**expression).empty(); });
}

/// For a mutation that reads virtual columns, which are constants within a part.
static std::uint64_t apply_to_each_part(Mutation mutation, const Table& table, const StoredParts& parts,
                                        StatementContext& context) {
    for (ExpressionPointer* expression : expressions_of(mutation)) {
        *expression = resolve_subqueries(*expression, context.query);
    }
    const std::size_t first_virtual = table.definition.columns.size();
    const std::string command = std::exchange(mutation.command, "");
    std::uint64_t rows = 0;
    for (const StoredPartPtr& part : parts) {
        const auto constant = [&](const ExpressionPointer& read) -> ExpressionPointer {
            if (!read->is_column() || read->column < first_virtual || read->column > first_virtual + 1) {
                return nullptr;
            }
            return make_constant(
                TypeId::string,
                Value::string(read->column == first_virtual ? part->name.text() : part->name.partition_id));
        };
        Mutation in_part = mutation;
        for (ExpressionPointer* expression : expressions_of(in_part)) {
            *expression = rewrite(*expression, constant);
        }
        rows += apply_mutation(in_part, table, {part}, context);
    }
    if (!command.empty()) {
        context.transaction.mutate(table, command, {});
    }
    return rows;
}

/// Returns the number of rows that it changed. `text` is what `system.mutations` lists, if anything.
static std::uint64_t mutate(const ast::AlterCommand& command, std::string text, const ast::TableName& name,
                            StatementContext& context, const std::optional<ast::Name>& alias = {},
                            Mutation::Observer observer = {}) {
    const TablePtr table = context.lock_rows(name, LockMode::rewrite);
    if (const TableEngine& engine = engine_of(*table); !engine.is_mutable) {
        throw Error(SqlState::feature_not_supported, "engine {} of \"{}\" does not support changing rows", engine.name,
                    table->name);
    }
    if (command.if_exists && !find_column_position(table->definition, command.column)) {
        return 0;
    }
    const PartChoice choice(command.partition, table, context);
    Mutation mutation =
        bind_mutation(command, table->definition, alias ? ast::TableName{.table = *alias} : name, context);
    mutation.observer = std::move(observer);
    if ((command.kind == Kind::update || command.kind == Kind::delete_rows) && reads_rows(mutation)) {
        context.transaction.require(Privilege::select, *table);  // Its count and its errors tell what the rows hold.
    }
    if (context.describe_only()) {
        return 0;
    }
    mutation.command = std::move(text);
    const StoredParts parts = choice.active_parts(*table, context.transaction);
    const std::size_t first_virtual = table->definition.columns.size();
    const auto reads_virtual = [&](const ExpressionPointer* expression) {
        return reads_any(**expression, {first_virtual, first_virtual + 1});
    };
    return std::ranges::any_of(expressions_of(mutation), reads_virtual)
               ? apply_to_each_part(std::move(mutation), *table, parts, context)
               : apply_mutation(mutation, *table, parts, context);
}

void run_mutation(const ast::AlterCommand& command, const ast::TableName& name, StatementContext& context) {
    mutate(command, to_sql(command), name, context);
}

Outcome mutate_rows(const ast::TableName& name, std::span<const ast::Assignment> assignments,
                    const std::optional<ast::Partition>& partition, const WriteSyntax& syntax,
                    StatementContext& context) {
    if (syntax.others != nullptr || !syntax.clauses.common_tables.empty()) {
        throw Error(SqlState::feature_not_supported,
                    "FROM, USING and WITH are not supported in changing a ClickHouse table")
            .with_hint("Use a subquery in WHERE or SET.")
            .at(name.table.offset);
    }
    const ast::AlterCommand command{.kind = assignments.empty() ? Kind::delete_rows : Kind::update,
                                    .assignments = {assignments.begin(), assignments.end()},
                                    .where = syntax.where,
                                    .partition = partition};
    Returning returning(context.lock_rows(name, LockMode::rewrite), syntax.clauses, context);
    const auto observer = [&](const Chunk& rows) { returning.add(rows); };
    const std::uint64_t rows = mutate(command, "", name, context, syntax.clauses.alias,
                                      returning.is_wanted() ? observer : Mutation::Observer());
    return returning.finish(fmt::format("{} {}", assignments.empty() ? "DELETE" : "UPDATE", rows));
}

}  // namespace howdah
