#include "exec/planner/decorrelation.h"

#include <algorithm>

#include "core/error.h"
#include "exec/planner/column_ids.h"
#include "exec/planner/conditions.h"
#include "exec/planner/planner.h"
#include "exec/planner/volatility.h"

namespace howdah {
namespace {

class Decorrelator {
public:
    /// One appearance of the domain in the plan.
    struct Copy {
        ExpressionPointer number;
        /// The column that stands for each parameter.
        std::vector<Computed> parameters;
    };

    Decorrelator(const Domain& domain, QueryContext& context) : domain_(domain), context_(context) {}

    Copy new_copy() {
        Copy copy{new_column(TypeId::uint32)};
        for (std::size_t i = 0; i < domain_.parameters.size(); ++i) {
            copy.parameters.push_back({domain_.parameters[i], new_column(domain_.rows->columns[i + 1].type())});
        }
        return copy;
    }

    /// The plan's rows for each row of the domain, with the columns of `copy` beside its own.
    Plan expand(Plan plan, const Copy& copy) {
        if (!is_dependent(plan) && !draws_anew(plan)) {
            return join({}, std::move(plan), rows_of(copy));
        }
        for_each_expression(plan, [&](ExpressionPointer& value) { value = substitute(value, copy.parameters); });
        if (auto* scan = std::get_if<ScanNode>(&plan.node)) {
            FilterNode filter{std::exchange(scan->prewhere, nullptr)};
            return plan_of(std::move(filter), join({}, std::move(plan), rows_of(copy)));
        }
        if (std::holds_alternative<JoinNode>(plan.node)) {
            return expand_join(std::move(plan), copy);
        }
        if (std::holds_alternative<RecursiveNode>(plan.node)) {
            refuse("WITH RECURSIVE");
        }
        for (Plan& input : plan.inputs) {
            input = expand(std::move(input), copy);
        }
        if (auto* limit = std::get_if<LimitNode>(&plan.node)) {
            limit->by.push_back(copy.number);
        } else if (auto* window = std::get_if<WindowNode>(&plan.node)) {
            window->partition.push_back(copy.number);
        } else if (std::holds_alternative<AggregateNode>(plan.node)) {
            return group_by_number(std::move(plan), copy);
        } else if (auto* all = std::get_if<UnionNode>(&plan.node)) {
            const ExpressionPointer number = new_column(TypeId::uint32);
            all->ids.push_back(number->column);
            std::ranges::for_each(all->columns, [&](Expressions& values) { values.push_back(copy.number); });
            return join({.condition = equal(number, copy.number)}, std::move(plan), rows_of(copy));
        }
        return plan;
    }

private:
    [[noreturn]] static void refuse(std::string_view what) {
        throw Error(SqlState::feature_not_supported, "{} cannot depend on the row of an outer query", what);
    }

    static Plan join(JoinNode node, Plan left, Plan right) {
        Plan plan = plan_of(std::move(node), std::move(left));
        plan.inputs.push_back(std::move(right));
        return plan;
    }

    static ExpressionPointer equal(const ExpressionPointer& left, const ExpressionPointer& right) {
        return make_call("equals", {left, right}, {});
    }

    ExpressionPointer new_column(const Type& type) { return make_column(ids_.next(), type, "outer row"); }

    Plan rows_of(const Copy& copy) const {
        RowsNode node{{copy.number}, domain_.rows};
        std::ranges::transform(copy.parameters, std::back_inserter(node.columns), &Computed::value);
        return {std::move(node)};
    }

    bool is_dependent(Plan& plan) const {
        return any_part(plan, [&](const Expression& part) {
            return part.is_column() && std::ranges::count(domain_.parameters, part.column) > 0;
        });
    }

    /// Whether its top computes something like `random()`, which each row of the domain must get for itself.
    static bool draws_anew(const Plan& plan) {
        const auto* compute = std::get_if<ComputeNode>(&plan.node);
        const auto draws = [](const Computed& column) { return !is_deterministic(*column.value); };
        return compute != nullptr && (std::ranges::any_of(compute->columns, draws) || draws_anew(plan.inputs[0]));
    }

    Plan expand_join(Plan plan, const Copy& copy) {
        auto& node = std::get<JoinNode>(plan.node);
        if (node.kind == JoinKind::full) {
            refuse("a FULL JOIN");
        }
        const bool is_inner = node.kind == JoinKind::inner;
        const bool is_symmetric = is_inner && node.strictness == JoinStrictness::all;
        const std::size_t main = node.kind == JoinKind::right || (is_symmetric && is_dependent(plan.inputs[1])) ? 1 : 0;
        Plan& other = plan.inputs[1 - main];
        plan.inputs[main] = expand(std::move(plan.inputs[main]), copy);
        if (is_dependent(other) || (is_inner && !is_symmetric)) {
            const Copy twin = new_copy();
            other = expand(std::move(other), twin);
            Expressions conditions = conjuncts_of(node.condition);
            conditions.push_back(equal(copy.number, twin.number));
            node.condition = conjunction_of(std::move(conditions));
        }
        return plan;
    }

    /// Grouping hides the domain's columns, so they are joined in again above it.
    Plan group_by_number(Plan plan, const Copy& copy) {
        auto& node = std::get<AggregateNode>(plan.node);
        const bool had_keys = !node.keys.empty();
        const ExpressionPointer number = new_column(TypeId::uint32);
        node.keys.push_back({number->column, copy.number});
        if (had_keys) {
            return join({.condition = equal(number, copy.number)}, std::move(plan), rows_of(copy));
        }

        // Without keys there is a result even for a number that has no rows.
        const Chunk of_no_rows = aggregate_nothing(node.calls);
        const ExpressionPointer has_rows = new_column(TypeId::uint8);
        ComputeNode results;
        for (std::size_t i = 0; i < node.calls.size(); ++i) {
            const ExpressionPointer value = new_column(node.calls[i].function->result);
            const ExpressionPointer choice =
                make_call("if", {has_rows, value, make_constant(of_no_rows.columns[i])}, {});
            results.columns.push_back({std::exchange(node.calls[i].id, value->column),
                                       make_cast(choice, value->type, CastMode::convert, {})});
        }
        Plan groups = plan_of(ComputeNode{{{has_rows->column, make_constant(TypeId::uint8, Value::integer(1))}}},
                              std::move(plan));
        return plan_of(std::move(results), join({.kind = JoinKind::left, .condition = equal(copy.number, number)},
                                                rows_of(copy), std::move(groups)));
    }

    Chunk aggregate_nothing(std::vector<AggregateCall> calls) {
        BoundQuery query;
        for (AggregateCall& call : calls) {
            for (ExpressionPointer& argument : call.arguments) {
                argument = make_constant(Vector::defaults(argument->type, 1));
            }
            query.results.push_back(make_column(call.id, call.function->result, call.function->name));
        }
        query.plan = plan_of(AggregateNode{.calls = std::move(calls)}, {NumbersNode{.id = ids_.next(), .count = 0}});
        return run_query(std::move(query), context_);
    }

    const Domain& domain_;
    QueryContext& context_;
    ColumnIds ids_{ColumnIds::for_decorrelation};
};

}  // namespace

BoundQuery for_each_row_of(const Domain& domain, BoundQuery query, QueryContext& context) {
    Decorrelator decorrelator(domain, context);
    const Decorrelator::Copy copy = decorrelator.new_copy();
    BoundQuery whole{decorrelator.expand(std::move(query.plan), copy), {copy.number}};
    for (const ExpressionPointer& result : query.results) {
        whole.results.push_back(substitute(result, copy.parameters));
    }
    return whole;
}

}  // namespace howdah
