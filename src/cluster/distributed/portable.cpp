#include "cluster/distributed/portable.h"

#include <algorithm>

#include "core/error.h"
#include "exec/recipes.h"

namespace howdah::cluster {
namespace {

/// A function that asks about its statement refuses to be bound without one.
bool binds_anywhere(const CallRecipe& call) {
    try {
        bind_function(call.name, call.arguments, call.settings);
        return true;
    } catch (const Error&) {
        return false;
    }
}

bool all_portable(const Expressions& expressions) {
    return std::ranges::all_of(expressions, [](const ExpressionPointer& one) { return is_portable(*one); });
}

bool is_portable_call(const Expression& expression) {
    const FunctionRecipe* recipe = recipe_of(expression.function);
    if (recipe == nullptr) {
        return expression.members != nullptr;
    }
    if (const auto* lambda = std::get_if<LambdaRecipe>(recipe)) {
        return is_portable(*lambda->body);
    }
    const auto* call = std::get_if<CallRecipe>(recipe);
    return call == nullptr || binds_anywhere(*call);
}

bool is_portable_operation(const Expression& part) {
    if (part.type.object_names() != nullptr) {
        return false;
    }
    if (part.subquery) {
        const BoundQuery& query = part.subquery->query;
        return part.subquery->parameters.empty() && is_portable(query.plan) && all_portable(query.results);
    }
    return !part.function || is_portable_call(part);
}

template <typename... Nodes>
bool is_one_of(const Plan& plan) {
    return (std::holds_alternative<Nodes>(plan.node) || ...);
}

bool is_portable_kind(const Plan& plan) {
    if (const auto* rows = std::get_if<RowsNode>(&plan.node)) {
        return !rows->external;
    }
    if (const auto* aggregate = std::get_if<AggregateNode>(&plan.node)) {
        return std::ranges::all_of(aggregate->calls,
                                   [](const AggregateCall& call) { return recipe_of(call.function) != nullptr; });
    }
    return is_one_of<NumbersNode, ScanNode, FilterNode, ComputeNode, ArrayJoinNode, SortNode, LimitNode, JoinNode,
                     UnionNode>(plan);
}

void add_all_read(const Expressions& expressions, std::span<const Plan> plans, ColumnSet& columns) {
    for (const ExpressionPointer& expression : expressions) {
        add_columns_read(*expression, columns);
    }
    for (const Plan& plan : plans) {
        add_all_read(expressions_of(plan), plan.inputs, columns);
    }
}

}  // namespace

bool is_portable(const Expression& expression) {
    return !any_part(expression, [](const Expression& part) { return !is_portable_operation(part); });
}

bool is_portable_node(const Plan& plan) {
    return is_portable_kind(plan) && all_portable(expressions_of(plan));
}

bool is_portable(const Plan& plan) {
    return is_portable_node(plan) &&
           std::ranges::all_of(plan.inputs, [](const Plan& input) { return is_portable(input); });
}

Expressions expressions_of(const Plan& plan) {
    Expressions expressions;
    Plan top{plan.node};
    for_each_expression(top, [&](ExpressionPointer& expression) { expressions.push_back(expression); });
    return expressions;
}

ColumnSet columns_read(const BoundQuery& query) {
    ColumnSet columns;
    add_all_read(query.results, {&query.plan, 1}, columns);
    return columns;
}

}  // namespace howdah::cluster
