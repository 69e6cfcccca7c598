#include <algorithm>

#include "exec/operators/join/join.h"
#include "exec/planner/builder.h"
#include "exec/planner/conditions.h"

namespace howdah {
namespace {

bool belongs_to(const Expression& value, const ColumnSet& side) {
    return !columns_of(value).empty() && reads_only(value, side) && is_deterministic(value);
}

/// Adds the two sides of `condition` to the keys, if it is an equality between probe and build side.
bool add_as_keys(const Expression& condition, const ColumnSet& probe, const ColumnSet& build, JoinSpec& spec) {
    if (!condition.is_call("equals")) {
        return false;
    }
    ExpressionPointer left = condition.arguments[0];
    ExpressionPointer right = condition.arguments[1];
    if (belongs_to(*left, build)) {
        std::swap(left, right);
    }
    if (!belongs_to(*left, probe) || !belongs_to(*right, build)) {
        return false;
    }
    std::optional<Type> type = common_type(left->type.bare(), right->type.bare());
    if (!type && left->type.is_integer() && right->type.is_integer()) {
        type = Type::decimal(max_decimal_digits, 0);  // Holds both Int64 and UInt64.
    }
    if (!type) {
        return false;
    }
    const auto as_key = [&](const ExpressionPointer& value) {
        return value->type.bare() == *type
                   ? value
                   : make_cast(value, type->nullable(value->type.is_nullable()), CastMode::convert, {});
    };
    spec.probe.keys.push_back(as_key(left));
    spec.build.keys.push_back(as_key(right));
    return true;
}

ColumnSet set_of(const Expressions& columns) {
    const std::vector<ColumnId> ids = ids_of(columns);
    return {ids.begin(), ids.end()};
}

}  // namespace

Relation Builder::build(const JoinNode& node, const Plan& plan, const Demand& demand) {
    Demand of_inputs{demand.columns};
    if (node.condition) {
        add_columns_read(*node.condition, of_inputs.columns);
    }
    Relation probe = build_extended(plan.inputs[0], of_inputs, {});
    Relation held = build_extended(plan.inputs[1], of_inputs, {});

    // Where either side may be held, a clearly smaller left side is; otherwise rows keep the order of the left side.
    const bool is_symmetric = node.kind == JoinKind::inner && node.strictness == JoinStrictness::all;
    const bool left_is_smaller = held.estimated_rows > chunk_rows && probe.estimated_rows < held.estimated_rows / 2;
    if (node.kind == JoinKind::right || (is_symmetric && left_is_smaller)) {
        std::swap(probe, held);
    }
    JoinSpec spec{.probe = {std::move(probe.rows), probe.columns},
                  .build = {std::move(held.rows), held.columns},
                  .kind = node.kind == JoinKind::right ? JoinKind::left : node.kind,
                  .strictness = node.strictness};
    Expressions residual = conjuncts_of(node.condition);
    std::erase_if(residual, [&](const ExpressionPointer& condition) {
        return add_as_keys(*condition, set_of(probe.columns), set_of(held.columns), spec);
    });
    spec.residual = conjunction_of(std::move(residual));

    Relation joined{.columns = probe.columns, .estimated_rows = std::max(probe.estimated_rows, held.estimated_rows)};
    joined.columns.insert(joined.columns.end(), held.columns.begin(), held.columns.end());
    // A side that is filled with defaults no longer keeps to its ranges.
    if (spec.kind != JoinKind::full) {
        joined.ranges.merge(probe.ranges);
    }
    if (spec.kind == JoinKind::inner) {
        joined.ranges.merge(held.ranges);
    }
    joined.rows = make_join(std::move(spec), context_);
    return joined;
}

}  // namespace howdah
