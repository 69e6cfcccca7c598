#include "exec/planner/totals.h"

namespace howdah {
namespace {

std::optional<Plan> totals_of(const Plan& plan);

/// The sides' totals beside each other. A side that has none gives its defaults.
std::optional<Plan> totals_of_join(const Plan& plan) {
    std::optional<Plan> left = totals_of(plan.inputs[0]);
    std::optional<Plan> right = totals_of(plan.inputs[1]);
    if (!left && !right) {
        return std::nullopt;
    }
    Plan other = left && right ? std::move(*right) : plan_of(LimitNode{0}, plan.inputs[left ? 1 : 0]);
    Plan both = plan_of(JoinNode{.kind = JoinKind::left}, std::move(left ? *left : *right));
    both.inputs.push_back(std::move(other));
    return both;
}

std::optional<Plan> totals_of_union(const UnionNode& node, const Plan& plan) {
    for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
        if (std::optional<Plan> totals = totals_of(plan.inputs[i])) {
            return plan_of(UnionNode{node.ids, {node.columns[i]}}, std::move(*totals));
        }
    }
    return std::nullopt;
}

bool makes_no_column(const Plan& plan) {
    return std::holds_alternative<FilterNode>(plan.node) || std::holds_alternative<SortNode>(plan.node) ||
           std::holds_alternative<LimitNode>(plan.node) || std::holds_alternative<FillNode>(plan.node);
}

std::optional<Plan> totals_of(const Plan& plan) {
    if (const auto* grouping = std::get_if<AggregateNode>(&plan.node); grouping && !grouping->is_distinct) {
        return grouping->totals ? std::optional(*grouping->totals) : std::nullopt;
    }
    if (std::holds_alternative<JoinNode>(plan.node)) {
        return totals_of_join(plan);
    }
    if (const auto* all = std::get_if<UnionNode>(&plan.node)) {
        return totals_of_union(*all, plan);
    }
    std::optional<Plan> totals = plan.inputs.size() == 1 ? totals_of(plan.inputs[0]) : std::nullopt;
    return !totals || makes_no_column(plan) ? totals : plan_of(plan.node, std::move(*totals));
}

}  // namespace

std::optional<BoundQuery> totals_of(const BoundQuery& query) {
    std::optional<Plan> plan = totals_of(query.plan);
    if (!plan) {
        return std::nullopt;
    }
    return BoundQuery{plan_of(LimitNode{1}, std::move(*plan)), query.results, query.names};
}

}  // namespace howdah
