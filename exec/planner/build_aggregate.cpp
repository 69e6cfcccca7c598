#include <algorithm>
#include <numeric>

#include "exec/operators/grouping/grouping.h"
#include "exec/operators/limit_by.h"
#include "exec/operators/scan/pruning.h"
#include "exec/operators/sources.h"
#include "exec/planner/builder.h"

namespace howdah {
namespace {

/// `count()`, or the `min` or `max` of an integer column, over all rows of `parts`.
std::optional<Value> from_statistics(const AggregateCall& call, const ScanNode& scan, std::span<const PartView> parts) {
    const std::string& name = call.function->name;
    if (name == "count" && call.arguments.empty()) {
        std::uint64_t rows = 0;
        for (const PartView& view : parts) {
            rows += view.part->rows();
        }
        return Value::integer(rows);
    }
    if ((name != "min" && name != "max") || !call.arguments[0]->is_column()) {
        return std::nullopt;
    }
    const ScanColumn& column = *std::ranges::find(scan.columns, call.arguments[0]->column, &ScanColumn::id);
    const std::optional<IntegerRange> range = is_stored(column) ? range_in(parts, column.position) : std::nullopt;
    return range ? std::optional(Value::integer(name == "min" ? range->min : range->max)) : std::nullopt;
}

/// The one row that `calls` give over all of `input`, if that is a whole table whose statistics hold every answer.
std::optional<Chunk> from_statistics(std::span<const AggregateCall> calls, const Plan& input) {
    const auto* scan = std::get_if<ScanNode>(&input.node);
    if (scan == nullptr || scan->final || !scan->conditions.empty()) {
        return std::nullopt;
    }
    const std::vector<PartView> parts = scan->table->parts();
    if (std::ranges::any_of(parts, [](const PartView& view) { return static_cast<bool>(view.hidden_rows); })) {
        return std::nullopt;
    }
    Chunk row{.rows = 1};
    for (const AggregateCall& call : calls) {
        const std::optional<Value> value = from_statistics(call, *scan, parts);
        if (!value) {
            return std::nullopt;
        }
        row.columns.push_back(Vector::constant(call.function->result, *value, 1));
    }
    return row;
}

/// DISTINCT that keeps the order of the rows, as a grouping does not.
Relation first_of_each(Relation input, const Demand& demand, const QueryContext& context) {
    LimitBySpec spec{.keys = std::vector<std::size_t>(input.columns.size()), .count = 1, .limit = demand.limit};
    std::iota(spec.keys.begin(), spec.keys.end(), 0);
    input.rows = make_limit_by(std::move(input.rows), std::move(spec), context);
    return input;
}

}  // namespace

Relation Builder::build(const AggregateNode& node, const Plan& plan, const Demand& demand) {
    std::vector<AggregateCall> calls;
    std::ranges::copy_if(node.calls, std::back_inserter(calls),
                         [&](const AggregateCall& call) { return demand.columns.contains(call.id); });
    Relation groups{.estimated_rows = 1};
    for (const auto& [id, value] : node.keys) {
        groups.columns.push_back(make_column(id, value->type, value->name));
    }
    for (const AggregateCall& call : calls) {
        groups.columns.push_back(make_column(call.id, call.function->result, call.function->name));
    }
    if (std::optional<Chunk> row =
            node.keys.empty() && options_.optimizes ? from_statistics(calls, plan.inputs[0]) : std::nullopt) {
        groups.rows = make_sequence("Aggregate from statistics", nullptr,
                                    [row = std::move(*row)](Operator* /*input*/) { return rows_of(row); });
        return groups;
    }

    GroupingSpec spec{.keys = node.keys.size(), .limit = demand.limit};
    std::vector<Computed> inputs = node.keys;
    const auto position_of = [&](const ExpressionPointer& value) -> std::size_t {
        auto found =
            std::ranges::find_if(inputs, [&](const Computed& input) { return same_expression(*input.value, *value); });
        found = found == inputs.end() ? inputs.insert(found, {ids_.next(), value}) : found;
        return found - inputs.begin();
    };
    for (const AggregateCall& call : calls) {
        GroupingCall& grouping_call = spec.calls.emplace_back(GroupingCall{call.function});
        std::ranges::transform(call.arguments, std::back_inserter(grouping_call.arguments), position_of);
    }

    Demand of_input;
    for (const auto& [id, value] : node.keys) {
        of_input.extend_filters(demand.filters, id, *value);
    }
    Relation input = build_extended(plan.inputs[0], of_input, inputs);
    if (input.is_sorted && node.calls.empty() && !node.keys.empty()) {
        return first_of_each(std::move(input), demand, context_);
    }
    for (const ExpressionPointer& column : input.columns) {
        spec.columns.push_back({column->type, input.range_of(column)});
    }
    spec.estimated_rows = input.estimated_rows;
    spec.is_input_sorted = input.is_sorted;
    if (demand.bound && std::ranges::count(groups.columns, demand.bound_column, &Expression::column) > 0) {
        spec.bound = demand.bound;
        spec.bound_column = groups.position_of(demand.bound_column);
    }
    groups.estimated_rows = node.keys.empty() ? 1 : input.estimated_rows;
    groups.ranges = std::move(input.ranges);
    groups.rows = make_grouping(std::move(input.rows), std::move(spec), context_);
    return groups;
}

}  // namespace howdah
