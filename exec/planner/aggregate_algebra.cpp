#include "exec/planner/aggregate_algebra.h"

#include <fmt/core.h>

#include <algorithm>

namespace howdah {
namespace {

bool is_plain_integer(const Type& type) {
    return type.is_integer() && !type.is_nullable();
}

/// Without the casts around it that change no value.
ExpressionPointer without_widening(ExpressionPointer value) {
    while (value->is_call("CAST") && is_plain_integer(value->type) && is_plain_integer(value->arguments[0]->type) &&
           value->type.id() != TypeId::boolean) {
        const IntegerRange from = *range_of(value->arguments[0]->type.physical());
        const IntegerRange to = *range_of(value->type.physical());
        if (!to.contains(from.min) || !to.contains(from.max)) {
            break;
        }
        value = value->arguments[0];
    }
    return value;
}

class Simplifier {
public:
    Simplifier(AggregateNode& node, ColumnIds& ids) : node_(node), ids_(ids) {}

    /// Returns what is now to be computed from the node's output.
    std::vector<Computed> run() {
        drop_determined_keys();
        for (AggregateCall& call : std::exchange(node_.calls, {})) {
            if (ExpressionPointer value = shifted_sum(call)) {
                afterwards_.push_back({call.id, std::move(value)});
            } else {
                node_.calls.push_back(std::move(call));
            }
        }
        node_.calls.insert(node_.calls.end(), shared_calls_.begin(), shared_calls_.end());
        return std::move(afterwards_);
    }

private:
    void drop_determined_keys() {
        ColumnSet plain_inputs;
        std::vector<Computed> as_outputs;
        for (const Computed& key : node_.keys) {
            // Floats that differ, as 0 and -0 do, can share a group.
            if (key.value->is_column() && !key.value->type.is_float() && !key.value->type.is_nested()) {
                plain_inputs.insert(key.value->column);
                as_outputs.push_back({key.value->column, make_column(key.id, key.value->type, key.value->name)});
            }
        }
        for (auto key = node_.keys.begin(); key != node_.keys.end() && node_.keys.size() > 1;) {
            if (!key->value->is_column() && is_deterministic(*key->value) && reads_only(*key->value, plain_inputs)) {
                afterwards_.push_back({key->id, substitute(key->value, as_outputs)});
                key = node_.keys.erase(key);
            } else {
                ++key;
            }
        }
    }

    /// Integer sums wrap at 64 bits, and narrower additions widen instead of wrapping, so the identity is exact.
    ExpressionPointer shifted_sum(const AggregateCall& call) {
        if (call.function->name != "sum" || !is_plain_integer(call.function->result)) {
            return nullptr;
        }
        const ExpressionPointer addition = without_widening(call.arguments[0]);
        if (!(addition->is_call("plus") || addition->is_call("minus")) || !is_plain_integer(addition->type) ||
            !addition->arguments[1]->is_constant() ||
            !std::ranges::all_of(types_of(addition->arguments), is_plain_integer)) {
            return nullptr;
        }
        const ExpressionPointer shift = make_call("multiply", {addition->arguments[1], shared_call("count", {})}, {});
        const ExpressionPointer sum = shared_call("sum", {without_widening(addition->arguments[0])});
        return make_cast(make_call(addition->function->name, {sum, shift}, {}), call.function->result,
                         CastMode::convert, {});
    }

    ExpressionPointer shared_call(std::string_view name, Expressions arguments) {
        const AggregatePointer function = bind_aggregate(name, types_of(arguments), {}, false, {});
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            arguments[i] = make_cast(arguments[i], function->parameters[i], CastMode::convert, {});
        }
        auto found = std::ranges::find_if(shared_calls_, [&](const AggregateCall& call) {
            return call.function->name == name &&
                   (arguments.empty() || same_expression(*call.arguments[0], *arguments[0]));
        });
        if (found == shared_calls_.end()) {
            found = shared_calls_.insert(found, {ids_.next(), function, arguments});
        }
        return make_column(found->id, function->result, fmt::format("{}({})", name, describe(arguments)));
    }

    AggregateNode& node_;
    ColumnIds& ids_;
    std::vector<AggregateCall> shared_calls_;
    std::vector<Computed> afterwards_;
};

}  // namespace

Plan simplify_aggregates(Plan plan, ColumnIds& ids) {
    for (Plan& input : plan.inputs) {
        input = simplify_aggregates(std::move(input), ids);
    }
    if (auto* aggregate = std::get_if<AggregateNode>(&plan.node)) {
        if (std::vector<Computed> afterwards = Simplifier(*aggregate, ids).run(); !afterwards.empty()) {
            return plan_of(ComputeNode{std::move(afterwards)}, std::move(plan));
        }
    }
    return plan;
}

}  // namespace howdah
