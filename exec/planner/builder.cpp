#include "exec/planner/builder.h"

#include <algorithm>
#include <bit>

#include "exec/operators/meter.h"
#include "exec/operators/scan/range_condition.h"
#include "exec/operators/sources.h"
#include "exec/operators/transforms.h"
#include "exec/planner/external_rows.h"

namespace howdah {

/// Cuts off the numbers at both ends for which `condition` cannot hold, which gives an endless sequence an end.
static NumbersNode narrowed(NumbersNode numbers, const ExpressionPointer& condition) {
    if (numbers.count <= chunk_rows || numbers.count - 1 > UINT64_MAX - numbers.first) {
        return numbers;
    }
    const RangeCondition ranges(condition);
    const auto all_fail = [&](std::uint64_t first, std::uint64_t count) {
        const Bounds bounds{Value::integer(first), Value::integer(first + count - 1), false};
        return ranges.judge([&](ColumnId column) { return column == numbers.id ? bounds : Bounds(); }) ==
               Verdict::never;
    };
    for (std::uint64_t cut = std::bit_floor(numbers.count); cut > 0; cut /= 2) {
        if (cut <= numbers.count && all_fail(numbers.first + numbers.count - cut, cut)) {
            numbers.count -= cut;
        }
        if (cut <= numbers.count && all_fail(numbers.first, cut)) {
            numbers.first += cut;
            numbers.count -= cut;
        }
    }
    return numbers;
}

Relation Builder::build(const Plan& plan, Demand demand) {
    if (!options_.optimizes) {
        demand = {std::move(demand.columns)};
    }
    Relation relation = std::visit([&](const auto& node) { return build(node, plan, std::move(demand)); }, plan.node);
    if (options_.metered) {
        relation.rows = std::make_unique<Meter>(std::move(relation.rows));
    }
    return relation;
}

Relation Builder::build(const NumbersNode& node, const Plan& /*plan*/, const Demand& demand) {
    const std::uint64_t count = std::min(node.count, demand.limit.value_or(UINT64_MAX));
    Relation numbers{make_numbers(node.first, count), {make_column(node.id, TypeId::uint64, "number")}, count};
    const IntegerRange range{node.first, Int128{node.first} + count - 1};
    if (!range.empty() && range_of(Physical::u64)->contains(range.max)) {
        numbers.ranges[node.id] = range;
    }
    return numbers;
}

static BoundsTest bounds_test(const RowsNode& node, const ExpressionPointer& condition) {
    return [ranges = RangeCondition(condition), columns = node.columns](const auto& bounds_at) {
        return ranges.judge([&](ColumnId id) {
            const auto found = std::ranges::find(columns, id, &Expression::column);
            return found != columns.end() ? bounds_at(found - columns.begin()) : Bounds();
        }) != Verdict::never;
    };
}

/// Rows that fail `condition`, which may be null, may be left out.
static Relation build_external(const RowsNode& node, const Demand& demand, const ExpressionPointer& condition,
                               QueryContext& context) {
    Relation relation{.estimated_rows = node.external->estimated_rows()};
    std::vector<std::size_t> positions;
    for (std::size_t position = 0; position < node.columns.size(); ++position) {
        if (demand.columns.contains(node.columns[position]->column)) {
            positions.push_back(position);
            relation.columns.push_back(node.columns[position]);
        }
    }
    relation.rows = condition ? node.external->read_where(std::move(positions), bounds_test(node, condition), context)
                              : node.external->read(std::move(positions), context);
    return relation;
}

Relation Builder::build(const RowsNode& node, const Plan& /*plan*/, const Demand& demand) {
    if (node.external) {
        return build_external(node, demand, nullptr, context_);
    }
    return {make_sequence("Rows", nullptr, [rows = *node.rows](Operator* /*input*/) { return rows_of(rows); }),
            node.columns, node.rows->rows};
}

Relation Builder::build(const FilterNode& node, const Plan& plan, Demand demand) {
    add_columns_read(*node.condition, demand.columns);
    demand.limit.reset();
    const Plan& below = plan.inputs[0];
    Relation input;
    if (const auto* numbers = std::get_if<NumbersNode>(&below.node)) {
        input = build({narrowed(*numbers, node.condition)}, std::move(demand));
    } else if (const auto* rows = std::get_if<RowsNode>(&below.node); rows && rows->external && options_.optimizes) {
        input = build_external(*rows, demand, node.condition, context_);
    } else if (const auto* window = std::get_if<WindowNode>(&below.node); window != nullptr && options_.optimizes) {
        input = build_window(*window, below.inputs[0], demand, node.condition);
    } else {
        input = build(below, std::move(demand));
    }
    input.filter(node.condition);
    return input;
}

Relation Builder::build(const ComputeNode& node, const Plan& plan, const Demand& demand) {
    std::vector<Computed> needed;
    std::ranges::copy_if(node.columns, std::back_inserter(needed),
                         [&](const Computed& column) { return demand.columns.contains(column.id); });
    return build_extended(plan.inputs[0], demand, needed);
}

Relation Builder::build(const ArrayJoinNode& node, const Plan& plan, const Demand& demand) {
    Relation input = build_extended(plan.inputs[0], {demand.columns}, node.arrays);
    input.rows = make_array_join(std::move(input.rows), node.arrays.size(), node.keep_empty);
    for (const auto& [id, array] : node.arrays) {
        input.columns[input.position_of(id)] = make_column(id, array->type.element(), array->name);
    }
    return input;
}

Relation Builder::build(const UnionNode& node, const Plan& plan, const Demand& demand) {
    Relation all;
    std::vector<OperatorPointer> inputs;
    for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
        std::vector<Computed> needed;
        for (std::size_t column = 0; column < node.ids.size(); ++column) {
            if (demand.columns.contains(node.ids[column])) {
                needed.push_back({node.ids[column], node.columns[i][column]});
            }
        }
        Relation input = build_extended(plan.inputs[i], {.limit = demand.limit}, needed);
        all.columns = std::move(input.columns);
        all.estimated_rows += std::min(input.estimated_rows, UINT64_MAX - all.estimated_rows);
        inputs.push_back(std::move(input.rows));
    }
    all.rows = make_union(std::move(inputs));
    return all;
}

Relation Builder::build_extended(const Plan& input, const Demand& demand, const std::vector<Computed>& computed) {
    Demand of_input = demand;
    for (const auto& [id, value] : computed) {
        add_columns_read(*value, of_input.columns);
        of_input.extend_filters(demand.filters, id, *value);
        if (demand.bound && id == demand.bound_column && value->is_column()) {
            of_input.bound_column = value->column;
        }
    }
    Relation relation = build(input, std::move(of_input));
    relation.extend(demand.columns, computed);
    return relation;
}

std::vector<ColumnId> Builder::name_columns(const Expressions& values, ColumnSet& kept,
                                            std::vector<Computed>& computed) {
    std::vector<ColumnId> ids;
    for (const ExpressionPointer& value : values) {
        if (value->is_column()) {
            ids.push_back(*kept.insert(value->column).first);
        } else {
            ids.push_back(computed.emplace_back(Computed{ids_.next(), value}).id);
        }
    }
    return ids;
}

}  // namespace howdah
