#include "exec/binder/clauses/locking.h"

#include <algorithm>

#include "exec/planner/conditions.h"
#include "exec/planner/planner.h"
#include "exec/rows/row_evaluation.h"
#include "exec/rows/row_locking.h"

namespace howdah::binder {
namespace {

/// With a LIMIT, this many more rows are fetched at first, in case some are skipped or have changed.
constexpr std::uint64_t spare_rows = 256;

Error refusal(const ast::Locking& clause, std::string_view reason) {
    return Error(SqlState::feature_not_supported, "FOR UPDATE {}", reason).at(clause.offset);
}

/// Collects the conditions that a changed row must meet again.
void collect_conditions(const Plan& plan, const ast::Locking& clause, Expressions& conditions) {
    if (const auto* filter = std::get_if<FilterNode>(&plan.node)) {
        conditions.push_back(filter->condition);
    } else if (std::holds_alternative<AggregateNode>(plan.node) || std::holds_alternative<WindowNode>(plan.node)) {
        throw refusal(clause, "is not allowed with GROUP BY, DISTINCT, aggregate or window functions");
    } else if (const auto* join = std::get_if<JoinNode>(&plan.node)) {
        if (join->kind == JoinKind::inner && join->condition) {
            conditions.push_back(join->condition);
        }
        if (join->kind == JoinKind::inner || join->kind == JoinKind::left) {
            if (std::holds_alternative<JoinNode>(plan.inputs[0].node)) {
                collect_conditions(plan.inputs[0], clause, conditions);
            }
        }
        return;
    }
    if (!plan.inputs.empty()) {
        collect_conditions(plan.inputs[0], clause, conditions);
    }
}

/// The last clause that covers the table with this name or alias, or null.
const ast::Locking* clause_for(const ast::Select& select, const std::string& table) {
    const ast::Locking* found = nullptr;
    for (const ast::Locking& clause : select.locking) {
        const auto names_it = [&](const ast::Name& name) { return matches(name, table, Match::any_case); };
        if ((clause.tables.empty() || std::ranges::any_of(clause.tables, names_it)) &&
            (found == nullptr || clause.strength >= found->strength)) {
            found = &clause;
        }
    }
    return found;
}

class RowLocker {
public:
    RowLocker(const ast::Select& select, const Scope& scope, const Environment& environment)
        : context_(environment.context()), evaluation_{.spare = environment.binding.new_column(TypeId::uint64, "row")} {
        for (const ast::Locking& clause : select.locking) {
            for (const ast::Name& name : clause.tables) {
                if (!scope.has_table({&name, 1})) {
                    throw scope.no_such_table(name);
                }
            }
        }
        std::span<const ScopeColumn> rest = scope.columns();
        while (!rest.empty()) {
            const auto is_other = [&](const ScopeColumn& column) {
                return column.table != rest[0].table || column.table_number != rest[0].table_number;
            };
            const auto columns = rest.first(std::ranges::find_if(rest, is_other) - rest.begin());
            if (const ast::Locking* clause =
                    columns[0].table.empty() ? nullptr : clause_for(select, columns[0].table)) {
                add_target(columns, *clause, environment.binding);
            }
            rest = rest.subspan(columns.size());
        }
    }

    /// Gives at most `wanted` rows.
    Plan run(const Plan& plan, const Expressions& results, Expressions conditions,
             std::optional<std::uint64_t> wanted) {
        std::ranges::for_each(results, [&](const auto& result) { evaluation_.include_inputs(result); });
        std::ranges::for_each(conditions, [&](const auto& condition) { evaluation_.include_inputs(condition); });
        condition_ = conjunction_of(std::move(conditions));
        lock_tables();
        std::optional<Chunk> rows;
        if (wanted && *wanted < UINT32_MAX) {
            const Chunk first = fetch(plan_of(LimitNode{.count = *wanted + spare_rows}, plan));
            rows = lock(first, *wanted);
            rows = rows->rows == *wanted || first.rows < *wanted + spare_rows ? rows : std::nullopt;
        }
        rows = rows ? rows : lock(fetch(plan), wanted.value_or(UINT64_MAX));
        return {RowsNode{evaluation_.columns, std::make_shared<const Chunk>(std::move(*rows))}};
    }

private:
    void add_target(std::span<const ScopeColumn> columns, const ast::Locking& clause, const Binding& binding) {
        const std::shared_ptr<const TableSource> table = binding.origin_of(*columns[0].value).table;
        const auto id =
            std::ranges::find_if(columns, [](const ScopeColumn& column) { return column.name == row_id_name; });
        if (id != columns.end() && id->value->type.is_nullable()) {
            throw refusal(clause, "cannot be applied to the nullable side of an outer join");
        }
        if (!table || !table->rows || id == columns.end()) {
            throw refusal(clause,
                          fmt::format("cannot lock \"{}\", which is not a Postgres-style table", columns[0].table))
                .with_hint("Name the tables to lock after OF, or put the clause inside the subquery.");
        }
        tables_.push_back(table);
        targets_.push_back(
            {table->rows.get(), evaluation_.columns.size(), static_cast<RowLockMode>(clause.strength), clause.waiting});
        for (const ScopeColumn& column : columns.first(table->columns.size())) {
            evaluation_.columns.push_back(column.value);
        }
    }

    void lock_tables() const {
        for (const LockTarget& target : targets_) {
            const Table& table = target.source->table()->table();
            context_.transaction->require(Privilege::update, table);
            if (context_.transaction->lock_table(table.id, LockMode::insert).get() != &table) {
                throw Error(SqlState::serialization_failure, "table \"{}\" was changed by a concurrent transaction",
                            table.name);
            }
        }
    }

    Chunk fetch(Plan plan) const {
        return run_query({.plan = std::move(plan), .results = evaluation_.columns}, context_);
    }

    Chunk lock(const Chunk& candidates, std::uint64_t wanted) const {
        const auto recheck = [&](const Chunk& rows) { return evaluation_.filter(condition_, rows, context_); };
        std::vector<Chunk> pieces = {candidates.slice(0, 0)};
        for (std::size_t next = 0; next < candidates.rows && wanted > 0;) {
            const std::size_t count = std::min<std::uint64_t>(wanted, candidates.rows - next);
            Chunk rows = candidates.slice(std::exchange(next, next + count), count);
            for (const LockTarget& target : targets_) {
                rows = lock_chosen_rows(std::move(rows), target, recheck, *context_.transaction);
            }
            wanted -= rows.rows;
            pieces.push_back(std::move(rows));
        }
        return concatenate(pieces);
    }

    QueryContext& context_;
    RowEvaluation evaluation_;
    ExpressionPointer condition_;
    std::vector<std::shared_ptr<const TableSource>> tables_;  // They keep the targets' sources alive.
    std::vector<LockTarget> targets_;
};

bool reads_outer_columns(const Expressions& expressions, const Binding& binding) {
    return std::ranges::any_of(expressions, [&](const ExpressionPointer& expression) {
        return any_part(*expression,
                        [&](const Expression& part) { return part.is_column() && binding.is_given(part.column); });
    });
}

}  // namespace

void lock_selected_rows(const ast::Select& select, Plan& plan, const Expressions& results, const Scope& scope,
                        ExpressionBinder& binder, const Environment& environment) {
    if (!select.from) {
        return;
    }
    const ast::Locking& clause = select.locking[0];
    Expressions conditions;
    collect_conditions(plan, clause, conditions);
    RowLocker locker(select, scope, environment);
    if (environment.context().describe_only) {
        return;
    }
    if (const Settings& settings = environment.context().settings;
        settings.readonly != 0 || settings.show("transaction_read_only") == "on") {
        throw Error(SqlState::read_only_sql_transaction, "cannot lock rows in a read-only transaction")
            .at(clause.offset);
    }
    if (reads_outer_columns(conditions, environment.binding) || reads_outer_columns(results, environment.binding)) {
        throw refusal(clause, "is not supported in a correlated subquery");
    }
    if (!select.limit_by.empty() || select.limit.with_ties) {
        throw refusal(clause, "is not supported with DISTINCT ON, LIMIT BY or WITH TIES");
    }
    std::optional<std::uint64_t> wanted =
        select.limit.count ? binder.bind_count(*select.limit.count, "LIMIT") : std::nullopt;
    if (wanted && select.limit.skip) {
        *wanted += std::min(binder.bind_count(*select.limit.skip, "OFFSET").value_or(0), UINT64_MAX - *wanted);
    }
    plan = locker.run(plan, results, std::move(conditions), wanted);
}

}  // namespace howdah::binder
