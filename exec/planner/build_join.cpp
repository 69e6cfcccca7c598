#include <algorithm>

#include "core/error.h"
#include "exec/operators/join/join.h"
#include "exec/planner/builder.h"
#include "exec/planner/conditions.h"

namespace howdah {
namespace {

/// The two sides of a comparison between the probe side and the held side, in one type.
struct Compared {
    ExpressionPointer probe;
    ExpressionPointer held;
    bool is_mirrored = false;
};

/// Takes a join's condition apart into a spec's keys, inequality and residual.
class ConditionSplitter {
public:
    ConditionSplitter(const Plan& probe, const Plan& held, JoinSpec& spec)
        : probe_(columns_given(probe)), held_(columns_given(held)), spec_(spec) {}

    void split(const ExpressionPointer& condition) {
        Expressions residual;
        for (const ExpressionPointer& part : conjuncts_of(condition)) {
            if (!add_as_keys(*part) && !add_as_inequality(*part)) {
                residual.push_back(part);
            }
        }
        if (spec_.strictness == JoinStrictness::asof && (!spec_.probe.position || !residual.empty())) {
            throw Error(SqlState::syntax_error, "an ASOF JOIN needs exactly one inequality between numbers or times")
                .with_hint("Write ON a.key = b.key AND a.time >= b.time.");
        }
        spec_.residual = conjunction_of(std::move(residual));
    }

private:
    static bool belongs_to(const Expression& value, const ColumnSet& side) {
        return !columns_of(value).empty() && reads_only(value, side) && is_deterministic(value);
    }

    std::optional<Compared> sides_of(const Expression& comparison) const {
        Compared sides{comparison.arguments[0], comparison.arguments[1], belongs_to(*comparison.arguments[0], held_)};
        if (sides.is_mirrored) {
            std::swap(sides.probe, sides.held);
        }
        std::optional<Type> type = common_type(sides.probe->type.bare(), sides.held->type.bare());
        if (!type && sides.probe->type.is_integer() && sides.held->type.is_integer()) {
            type = Type::decimal(max_decimal_digits, 0);  // Holds both Int64 and UInt64.
        }
        if (!type || !belongs_to(*sides.probe, probe_) || !belongs_to(*sides.held, held_)) {
            return std::nullopt;
        }
        for (ExpressionPointer* value : {&sides.probe, &sides.held}) {
            if ((*value)->type.bare() != *type) {
                *value = make_cast(*value, type->nullable((*value)->type.is_nullable()), CastMode::convert, {});
            }
        }
        return sides;
    }

    bool add_as_keys(const Expression& condition) {
        const bool nulls_match = condition.is_call("isNotDistinctFrom");
        const std::optional<Compared> sides =
            nulls_match || condition.is_call("equals") ? sides_of(condition) : std::nullopt;
        if (!sides) {
            return false;
        }
        const auto add = [&](const ExpressionPointer& key, JoinSide& side) {
            // A tuple with a NULL in it is a value like any other.
            side.keys.push_back(
                nulls_match ? make_call("tuple", {make_cast(key, key->type.nullable(), CastMode::convert, {})}, {})
                            : key);
        };
        add(sides->probe, spec_.probe);
        add(sides->held, spec_.held);
        return true;
    }

    bool add_as_inequality(const Expression& condition) {
        const bool is_less = condition.is_call("less") || condition.is_call("lessOrEquals");
        const bool is_greater = condition.is_call("greater") || condition.is_call("greaterOrEquals");
        const bool is_wanted = spec_.strictness == JoinStrictness::asof && !spec_.probe.position;
        const std::optional<Compared> sides = is_wanted && (is_less || is_greater) ? sides_of(condition) : std::nullopt;
        if (!sides || sides->probe->type.is_string() || sides->probe->type.is_nested()) {
            return false;
        }
        spec_.probe.position = sides->probe;
        spec_.held.position = sides->held;
        spec_.inequality = {is_less != sides->is_mirrored, condition.is_call("less") || condition.is_call("greater")};
        return true;
    }

    ColumnSet probe_;
    ColumnSet held_;
    JoinSpec& spec_;
};

/// The filters from above that a side may apply. Leaving its rows out must not make others unmatched, or first.
void pass_filters(const Demand& demand, const JoinSpec& spec, const JoinSide& side, Demand& of_side) {
    const JoinSide& other = &side == &spec.probe ? spec.held : spec.probe;
    const bool picks_among_its_rows = &side == &spec.probe ? spec.strictness == JoinStrictness::any && !side.is_kept
                                                           : spec.strictness != JoinStrictness::all;
    if (!other.is_kept && !picks_among_its_rows) {
        of_side.filters = demand.filters;
    }
    // What holds for a key of the other side holds for this side's too.
    for (std::size_t i = 0; i < side.keys.size() && !side.is_kept; ++i) {
        if (const std::optional<ColumnId> column = integer_source(*other.keys[i])) {
            of_side.extend_filters(demand.filters, *column, *side.keys[i]);
        }
    }
}

/// Has the join tell the scans of its probe side which keys it holds.
void add_own_filters(JoinSpec& spec, Demand& of_probe) {
    for (const ExpressionPointer& key : spec.probe.keys) {
        const std::optional<ColumnId> column = spec.probe.is_kept ? std::nullopt : integer_source(*key);
        spec.filters.push_back(column ? std::make_shared<KeyFilter>() : nullptr);
        if (column) {
            of_probe.filters.emplace(*column, spec.filters.back());
        }
    }
}

}  // namespace

Relation Builder::build(const JoinNode& node, const Plan& plan, const Demand& demand) {
    const std::size_t probe_input = (node.kind == JoinKind::right) != node.is_reversed ? 1 : 0;
    const auto is_kept = [&](std::size_t input) {
        return node.strictness != JoinStrictness::semi &&
               (node.kind == JoinKind::full || node.kind == (input == 0 ? JoinKind::left : JoinKind::right));
    };
    JoinSpec spec{.probe = {.is_kept = is_kept(probe_input)},
                  .held = {.is_kept = is_kept(1 - probe_input)},
                  .strictness = node.strictness};
    ConditionSplitter(plan.inputs[probe_input], plan.inputs[1 - probe_input], spec).split(node.condition);

    Demand of_probe{demand.columns};
    if (node.condition) {
        add_columns_read(*node.condition, of_probe.columns);
    }
    Demand of_held = of_probe;
    pass_filters(demand, spec, spec.probe, of_probe);
    pass_filters(demand, spec, spec.held, of_held);
    add_own_filters(spec, of_probe);
    Relation probe = build_extended(plan.inputs[probe_input], of_probe, {});
    Relation held = build_extended(plan.inputs[1 - probe_input], of_held, {});
    if (spec.held.position && spec.held.position->type.is_nullable()) {
        held.filter(make_call("isNotNull", {spec.held.position}, {}));
    }

    Relation joined{.estimated_rows = std::max(probe.estimated_rows, held.estimated_rows),
                    .is_sorted = probe.is_sorted};
    spec.order_column = probe.is_sorted ? std::optional(ids_.next()) : std::nullopt;
    const auto add_side = [&](Relation& relation, JoinSide& side, bool gets_defaults) {
        std::ranges::copy_if(relation.columns, std::back_inserter(joined.columns),
                             [&](const ExpressionPointer& column) { return demand.columns.contains(column->column); });
        if (!gets_defaults) {
            joined.ranges.merge(relation.ranges);
        }
        side.rows = std::move(relation.rows);
        side.columns = std::move(relation.columns);
    };
    add_side(probe, spec.probe, spec.held.is_kept);
    add_side(held, spec.held, spec.probe.is_kept);
    spec.results = joined.columns;
    joined.rows = make_join(std::move(spec), context_);
    return joined;
}

}  // namespace howdah
