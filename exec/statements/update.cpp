// UPDATE and DELETE. On a Postgres-style table they find their rows, lock them, and write them by id.
#include <algorithm>

#include "exec/planner/planner.h"
#include "exec/rows/written_rows.h"
#include "exec/statements/mutation_commands.h"
#include "exec/statements/returning.h"
#include "exec/statements/row_update.h"
#include "exec/statements/statements.h"

namespace howdah {
namespace {

/// A row that joins several others is written once.
Chunk first_of_each_row(const RowTable& table, const Chunk& rows) {
    const std::vector<bool> repeats = repeated_keys({{rows.columns[table.definition().columns.size()]}, rows.rows});
    RowPositions firsts;
    for (std::uint32_t row = 0; row < rows.rows; ++row) {
        if (!repeats[row]) {
            firsts.push_back(row);
        }
    }
    return rows.take(firsts);
}

Chunk find_rows(const RowUpdate& update, QueryContext& context) {
    if (std::optional<Chunk> found = update.look_up()) {
        return std::move(*found);
    }
    const BoundWrite& bound = update.bound();
    Plan plan = bound.condition ? plan_of(FilterNode{bound.condition}, bound.plan) : bound.plan;
    Chunk rows = run_query({.plan = std::move(plan), .results = bound.evaluation.columns}, context);
    return bound.plan.inputs.empty() ? rows : first_of_each_row(*update.source().table(), rows);
}

/// With no assignments, it deletes.
Outcome write_rows(const TablePtr& table, std::span<const ast::Assignment> assignments, WriteSyntax syntax,
                   StatementContext& context) {
    const RowUpdate update(table, assignments, std::move(syntax), context);
    Returning returning(update.bound(), context.query);
    const RowTable& target = *update.source().table();
    Chunk rows = context.describe_only() ? Chunk() : WrittenRows::leave_out(target, find_rows(update, context.query));
    rows = lock_chosen_rows(
        std::move(rows), {.source = &update.source(), .mode = update.lock_mode()},
        [&](const Chunk& latest) { return update.filter(latest); }, context.transaction);
    const std::size_t count = rows.rows;
    if (count > 0) {
        RowWriter writer(context.query);
        if (assignments.empty()) {
            writer.remove(update.source().table(), own_columns(target, rows));
        } else {
            rows = update.apply(std::move(rows), writer);
            WrittenRows::note(target, rows);
        }
        writer.finish();
        returning.add(std::move(rows));
    }
    return returning.finish(fmt::format("{} {}", assignments.empty() ? "DELETE" : "UPDATE", count));
}

template <typename Statement>
Outcome change_rows(const Statement& statement, std::span<const ast::Assignment> assignments,
                    StatementContext& context) {
    const WriteSyntax syntax{statement.clauses, statement.others ? &*statement.others : nullptr, statement.where};
    const TablePtr named = context.transaction.latest_snapshot().find_table(statement.table, context.query.database);
    const bool is_mutated = named && named->format && !has_row_ids(*named);
    const TablePtr table = context.lock_rows(statement.table, is_mutated ? LockMode::rewrite : LockMode::insert);
    if (!has_row_ids(*table)) {
        return mutate_rows(statement.table, assignments, statement.partition, syntax, context);
    }
    if (statement.partition) {
        throw Error(SqlState::wrong_object_type, "table \"{}\" has no partitions", table->name)
            .at(statement.partition->offset);
    }
    refuse_refreshed_view(*table);
    return write_rows(table, assignments, syntax, context);
}

}  // namespace

Outcome run(const ast::Update& update, StatementContext& context) {
    return change_rows(update, update.assignments, context);
}

Outcome run(const ast::Delete& deletion, StatementContext& context) {
    return change_rows(deletion, {}, context);
}

}  // namespace howdah
