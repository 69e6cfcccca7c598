#include "exec/planner/plan.h"

#include <algorithm>

namespace howdah {
namespace {

using ExpressionVisitor = std::function<void(ExpressionPointer&)>;

/// Visits what a node of each kind holds, leaving out expressions that are null.
struct Holdings {
    const ExpressionVisitor& visit;

    void operator()(ExpressionPointer& expression) const {
        if (expression) {
            visit(expression);
        }
    }
    template <typename Item>
    void operator()(std::vector<Item>& items) const {
        for (Item& item : items) {
            (*this)(item);
        }
    }
    void operator()(Computed& column) const { (*this)(column.value); }
    void operator()(AggregateCall& call) const { (*this)(call.arguments); }
    void operator()(OrderKey& key) const { (*this)(key.value); }
    void operator()(WindowCall& call) const { (*this)(call.arguments); }

    void operator()(FillNode& node) const { (*this)(node.columns); }
    void operator()(RowsNode& /*node*/) const {}
    void operator()(NumbersNode& /*node*/) const {}
    void operator()(ScanNode& node) const {
        (*this)(node.prewhere);
        (*this)(node.conditions);
    }
    void operator()(FilterNode& node) const { (*this)(node.condition); }
    void operator()(ComputeNode& node) const { (*this)(node.columns); }
    void operator()(ArrayJoinNode& node) const { (*this)(node.arrays); }
    void operator()(AggregateNode& node) const {
        (*this)(node.keys);
        (*this)(node.calls);
    }
    void operator()(SortNode& node) const { (*this)(node.keys); }
    void operator()(LimitNode& node) const { (*this)(node.by); }
    void operator()(JoinNode& node) const { (*this)(node.condition); }
    void operator()(UnionNode& node) const { (*this)(node.columns); }
    void operator()(RecursiveNode& node) const { (*this)(node.terms); }
    void operator()(WindowNode& node) const {
        (*this)(node.partition);
        (*this)(node.order);
        (*this)(node.calls);
    }
};

template <typename Items>
void add_ids(const Items& items, ColumnSet& ids) {
    for (const auto& item : items) {
        ids.insert(item.id);
    }
}

void add_columns_given(const Plan& plan, ColumnSet& ids) {
    if (const auto* aggregate = std::get_if<AggregateNode>(&plan.node)) {
        add_ids(aggregate->keys, ids);
        add_ids(aggregate->calls, ids);
        return;
    }
    const auto* recursive = std::get_if<RecursiveNode>(&plan.node);
    if (const auto* all = recursive != nullptr ? &recursive->terms : std::get_if<UnionNode>(&plan.node)) {
        ids.insert(all->ids.begin(), all->ids.end());
        return;
    }
    if (const auto* numbers = std::get_if<NumbersNode>(&plan.node)) {
        ids.insert(numbers->id);
    } else if (const auto* scan = std::get_if<ScanNode>(&plan.node)) {
        add_ids(scan->columns, ids);
    } else if (const auto* compute = std::get_if<ComputeNode>(&plan.node)) {
        add_ids(compute->columns, ids);
    } else if (const auto* array_join = std::get_if<ArrayJoinNode>(&plan.node)) {
        add_ids(array_join->arrays, ids);
    } else if (const auto* window = std::get_if<WindowNode>(&plan.node)) {
        add_ids(window->calls, ids);
    } else if (const auto* rows = std::get_if<RowsNode>(&plan.node)) {
        std::ranges::copy(ids_of(rows->columns), std::inserter(ids, ids.end()));
    }
    for (const Plan& input : plan.inputs) {
        add_columns_given(input, ids);
    }
}

}  // namespace

Schema BoundQuery::schema() const {
    Schema schema;
    schema.reserve(results.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
        schema.push_back({names[i], results[i]->type});
    }
    return schema;
}

Plan plan_of(decltype(Plan::node) node, Plan input) {
    Plan plan{std::move(node)};
    plan.inputs.push_back(std::move(input));
    return plan;
}

void for_each_expression(Plan& plan, const ExpressionVisitor& visit) {
    std::visit(Holdings{visit}, plan.node);
}

ColumnSet columns_given(const Plan& plan) {
    ColumnSet ids;
    add_columns_given(plan, ids);
    return ids;
}

void add_columns_read(const Expression& expression, ColumnSet& columns) {
    if (expression.is_column()) {
        columns.insert(expression.column);
    }
    for (const ExpressionPointer& argument : expression.arguments) {
        add_columns_read(*argument, columns);
    }
}

bool reads_only(const Expression& expression, const ColumnSet& columns) {
    return !any_part(expression,
                     [&](const Expression& part) { return part.is_column() && !columns.contains(part.column); });
}

ExpressionPointer substitute(const ExpressionPointer& expression, std::span<const Computed> definitions) {
    return rewrite(expression, [&](const ExpressionPointer& part) -> ExpressionPointer {
        if (!part->is_column()) {
            return nullptr;
        }
        const auto found = std::ranges::find(definitions, part->column, &Computed::id);
        return found == definitions.end() ? nullptr : found->value;
    });
}

}  // namespace howdah
