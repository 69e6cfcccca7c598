#include "exec/planner/conditions.h"

#include <algorithm>

#include "exec/operators/evaluator.h"
#include "exec/planner/correlated.h"
#include "exec/planner/disjunctions.h"
#include "exec/planner/join_order.h"

namespace howdah {
namespace {

/// Correlated subqueries stay where they are, since the fewer rows they see the better.
bool is_movable(const Expression& value) {
    return is_deterministic(value) && !has_correlated_call(value);
}

void append(Expressions& all, const Expressions& more) {
    all.insert(all.end(), more.begin(), more.end());
}

/// Removes and returns the conditions that give the same answer on any input that has `columns`.
Expressions take_movable(Expressions& conditions, const ColumnSet& columns) {
    const auto moved = std::ranges::stable_partition(conditions, [&](const ExpressionPointer& condition) {
        return !is_movable(*condition) || !reads_only(*condition, columns);
    });
    Expressions taken(moved.begin(), moved.end());
    conditions.erase(moved.begin(), moved.end());
    return taken;
}

/// Removes the conditions that can be said in terms of `inputs`, and returns them so.
Expressions take_through(Expressions& conditions, std::span<const Computed> definitions, ColumnSet inputs) {
    for (const Computed& column : definitions) {
        if (is_movable(*column.value)) {
            inputs.insert(column.id);
        }
    }
    Expressions taken = take_movable(conditions, inputs);
    for (ExpressionPointer& condition : taken) {
        condition = substitute(condition, definitions);
    }
    return taken;
}

bool is_plain_inner_join(const Plan& plan) {
    const auto* join = std::get_if<JoinNode>(&plan.node);
    return join != nullptr && join->kind == JoinKind::inner && join->strictness == JoinStrictness::all;
}

void gather_inner_joins(Plan plan, std::vector<Plan>& tables, Expressions& conditions) {
    if (!is_plain_inner_join(plan)) {
        tables.push_back(std::move(plan));
        return;
    }
    append(conditions, conjuncts_of(std::get<JoinNode>(plan.node).condition));
    for (Plan& input : plan.inputs) {
        gather_inner_joins(std::move(input), tables, conditions);
    }
}

/// Without an estimator, joins stay as they are.
Plan push(Plan plan, Expressions conditions, Estimator* estimator);

/// Leaves in `conditions` those that cannot move.
Plan push_into_inner_joins(Plan plan, Expressions& conditions, Estimator& estimator) {
    const ColumnSet all_columns = columns_given(plan);
    std::vector<Plan> tables;
    gather_inner_joins(std::move(plan), tables, conditions);
    conditions = factor_disjunctions(conditions);
    for (Plan& table : tables) {
        const ColumnSet columns = columns_given(table);
        Expressions own = take_movable(conditions, columns);
        append(own, implied_conditions(conditions, columns));
        table = push(std::move(table), std::move(own), &estimator);
    }
    return join_in_order(std::move(tables), take_movable(conditions, all_columns), estimator);
}

/// What goes to each input of a join that is not rearranged.
std::vector<Expressions> take_for_join(Plan& plan, Expressions& conditions) {
    auto& join = std::get<JoinNode>(plan.node);
    std::vector<Expressions> pushed(2);
    if (join.kind == JoinKind::left || join.kind == JoinKind::right) {
        const std::size_t kept = join.kind == JoinKind::left ? 0 : 1;
        Expressions matching = factor_disjunctions(conjuncts_of(join.condition));
        pushed[kept] = take_movable(conditions, columns_given(plan.inputs[kept]));
        pushed[1 - kept] = take_movable(matching, columns_given(plan.inputs[1 - kept]));
        join.condition = conjunction_of(std::move(matching));
    } else if (is_plain_inner_join(plan)) {
        pushed = {take_movable(conditions, columns_given(plan.inputs[0])),
                  take_movable(conditions, columns_given(plan.inputs[1]))};
    }
    return pushed;
}

std::vector<Expressions> take_for_union(const UnionNode& node, Expressions& conditions) {
    const Expressions taken = take_movable(conditions, ColumnSet(node.ids.begin(), node.ids.end()));
    std::vector<Expressions> pushed;
    for (const Expressions& values : node.columns) {
        std::vector<Computed> definitions;
        definitions.reserve(values.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            definitions.push_back({node.ids[i], values[i]});
        }
        Expressions untaken = taken;
        pushed.push_back(take_through(untaken, definitions, {}));
        append(conditions, untaken);
    }
    return pushed;
}

/// What can fail does not overtake a condition that stays, which may be there to guard it.
Expressions take_for_grouping(const AggregateNode& node, Expressions& conditions) {
    Expressions taken;
    Expressions staying;
    for (const ExpressionPointer& condition : conditions) {
        Expressions one = {condition};
        if (staying.empty() || !may_throw(*condition)) {
            append(taken, take_through(one, node.keys, {}));
        }
        append(staying, one);
    }
    conditions = std::move(staying);
    return taken;
}

/// Removes from `conditions` those that can go below the plan's top node, and returns them for each of its inputs.
std::vector<Expressions> take_for_inputs(Plan& plan, Expressions& conditions) {
    if (std::holds_alternative<JoinNode>(plan.node)) {
        return take_for_join(plan, conditions);
    }
    if (conditions.empty()) {
        return std::vector<Expressions>(plan.inputs.size());
    }
    if (const auto* compute = std::get_if<ComputeNode>(&plan.node)) {
        return {take_through(conditions, compute->columns, columns_given(plan.inputs[0]))};
    }
    if (const auto* aggregate = std::get_if<AggregateNode>(&plan.node);
        aggregate != nullptr && !aggregate->keys.empty()) {
        return {take_for_grouping(*aggregate, conditions)};
    }
    if (std::holds_alternative<SortNode>(plan.node) || std::holds_alternative<ArrayJoinNode>(plan.node)) {
        return {take_movable(conditions, columns_given(plan.inputs[0]))};
    }
    if (const auto* all = std::get_if<UnionNode>(&plan.node)) {
        return take_for_union(*all, conditions);
    }
    return std::vector<Expressions>(plan.inputs.size());
}

Plan push(Plan plan, Expressions conditions, Estimator* estimator) {
    if (const auto* filter = std::get_if<FilterNode>(&plan.node)) {
        Expressions all = conjuncts_of(filter->condition);
        append(all, conditions);
        return push(std::move(plan.inputs[0]), std::move(all), estimator);
    }
    if (auto* scan = std::get_if<ScanNode>(&plan.node)) {
        if (!scan->final) {
            append(scan->conditions, conjuncts_of(std::exchange(scan->prewhere, nullptr)));
        }
        append(scan->conditions, take_movable(conditions, columns_given(plan)));
    } else if (is_plain_inner_join(plan) && estimator != nullptr) {
        plan = push_into_inner_joins(std::move(plan), conditions, *estimator);
    } else {
        std::vector<Expressions> pushed = take_for_inputs(plan, conditions);
        for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
            plan.inputs[i] = push(std::move(plan.inputs[i]), std::move(pushed[i]), estimator);
        }
        if (std::holds_alternative<JoinNode>(plan.node) && estimator != nullptr) {
            choose_held_side(plan, *estimator);
        }
    }
    return conditions.empty() ? std::move(plan)
                              : plan_of(FilterNode{conjunction_of(std::move(conditions))}, std::move(plan));
}

}  // namespace

Expressions conjuncts_of(const ExpressionPointer& condition) {
    if (!condition || (condition->is_constant() && !true_rows(condition->constant).empty())) {
        return {};
    }
    if (!condition->is_call("and")) {
        return {condition};
    }
    Expressions conjuncts;
    for (const ExpressionPointer& argument : condition->arguments) {
        append(conjuncts, conjuncts_of(argument));
    }
    return conjuncts;
}

ExpressionPointer conjunction_of(Expressions conditions) {
    if (conditions.size() <= 1) {
        return conditions.empty() ? nullptr : conditions.front();
    }
    return make_call("and", std::move(conditions), {});
}

Plan push_conditions(Plan plan, QueryContext& context) {
    Estimator estimator(context);
    return push(std::move(plan), {}, &estimator);
}

Plan push_conditions_in_order(Plan plan) {
    return push(std::move(plan), {}, nullptr);
}

}  // namespace howdah
