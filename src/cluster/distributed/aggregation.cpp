#include "cluster/distributed/aggregation.h"

#include <algorithm>

#include "cluster/distributed/partial_states.h"
#include "cluster/distributed/top_groups.h"
#include "exec/aggregates/aggregator.h"

namespace howdah::cluster {
namespace {

constexpr std::uint64_t most_top_groups = 50'000;
constexpr std::uint64_t sample_rows = 16'384;
constexpr std::uint64_t most_repeats_in_sample = 4;

bool is_distinct_count(const BoundAggregate& function) {
    return function.name == "uniqExact" && function.result.id() == TypeId::uint64 && !function.result.is_nullable();
}

/// Whether it is a distinct count for which no two shards have the same value in one group, so that their counts add
/// up.
bool counts_apart(const AggregateCall& call, const AggregateNode& node, const ExpressionPointer& sharding_key) {
    if (!sharding_key || !is_distinct_count(*call.function)) {
        return false;
    }
    Expressions values = call.arguments;
    std::ranges::transform(node.keys, std::back_inserter(values), &Computed::value);
    ColumnSet fixed;
    for (const ExpressionPointer& value : values) {
        if (value->is_column() && is_exact_key(value->type)) {
            fixed.insert(value->column);
        }
    }
    return reads_only(*sharding_key, fixed);
}

/// The function that merges the results of `whole` over parts of its rows, none of them empty. Null if that takes
/// its states. `is_apart` is what `counts_apart` says.
AggregatePointer merger_of_results(const BoundAggregate& whole, bool is_apart) {
    const std::string& name = whole.name;
    const bool adds = is_apart || name == "count" || name == "countIf" || name == "sum" || name == "sumIf";
    const bool picks = name == "min" || name == "max";
    const Type& result = whole.result;
    if (!(adds && (result.is_integer() || result.is_float())) && !(picks && is_exact_key(result))) {
        return nullptr;
    }
    const AggregatePointer merger = bind_aggregate(adds ? "sum" : name, {&result, 1}, {}, false, {});
    const auto is_like_result = [&](const Type& type) {
        return type.physical() == result.physical() && type.is_nullable() == result.is_nullable();
    };
    return is_like_result(merger->result) && is_like_result(merger->parameters[0]) ? with_result_type(merger, result)
                                                                                   : nullptr;
}

/// Whether more rows never make the result less.
bool only_grows(const AggregateCall& call) {
    const BoundAggregate& function = *call.function;
    const bool cannot_wrap = function.name == "sum" && width_of(call.arguments[0]->type.physical()) <= 4;
    return function.result.id() == TypeId::uint64 && !function.result.is_nullable() &&
           (function.name == "count" || function.name == "countIf" || cannot_wrap);
}

bool skips_repeats(const AggregateCall& call) {
    return call.function->aggregator->without_repeats != nullptr;
}

/// Whether the distinct calls are best served by sending the distinct rows, in place of a set for each group.
bool sends_distinct_rows(const AggregateNode& node) {
    const auto first = std::ranges::find_if(node.calls, skips_repeats);
    const auto same = [](const ExpressionPointer& one, const ExpressionPointer& other) {
        return same_expression(*one, *other);
    };
    return first != node.calls.end() && std::ranges::all_of(node.calls, [&](const AggregateCall& call) {
               return skips_repeats(call) ? std::ranges::equal(call.arguments, first->arguments, same)
                                          : !call.function->aggregator->keeps_values;
           });
}

/// Turns averages of small integers into sums and counts, which travel and merge as plain numbers. Returns what is
/// then to be computed from the groups.
std::vector<Computed> unfold_averages(AggregateNode& node, ColumnIds& ids) {
    std::vector<Computed> averages;
    const auto add_call = [&](std::string_view name, Expressions arguments) {
        const AggregatePointer function = bind_aggregate(name, types_of(arguments), {}, false, {});
        if (!arguments.empty()) {
            arguments[0] = make_cast(arguments[0], function->parameters[0], CastMode::convert, {});
        }
        node.calls.push_back({ids.next(), function, std::move(arguments)});
        return make_column(node.calls.back().id, function->result, function->name);
    };
    const auto is_small = [](const Type& type) {
        return type.is_integer() && !type.is_nullable() && width_of(type.physical()) <= 2;
    };
    for (AggregateCall& call : std::exchange(node.calls, {})) {
        if (call.function->name == "avg" && call.function->result == TypeId::float64 &&
            is_small(call.arguments[0]->type)) {
            averages.push_back(
                {call.id, make_call("divide", {add_call("sum", call.arguments), add_call("count", {})}, {})});
        } else {
            node.calls.push_back(std::move(call));
        }
    }
    return averages;
}

class TwoLevels {
public:
    TwoLevels(const AggregateNode& node, ExpressionPointer sharding_key, ColumnIds& ids)
        : node_(node), sharding_key_(std::move(sharding_key)), ids_(ids) {
        for (const auto& [id, value] : node.keys) {
            merging_.keys.push_back({id, partial_key(value)});
        }
        const bool has_distinct_rows =
            sends_distinct_rows(node) &&
            std::ranges::none_of(node.calls, [this](const AggregateCall& call) { return is_apart(call); });
        for (const AggregateCall& call : node.calls) {
            merging_.calls.push_back(has_distinct_rows && skips_repeats(call) ? over_distinct_rows(call)
                                                                              : merged(call));
        }
    }

    Plan finish(Fragment input, const std::optional<Top>& top) {
        ExpressionPointer has_rows;
        if (partial_.keys.empty()) {  // A shard without rows gives a row all the same, whose `min` is a default.
            has_rows = partial_call(bind_aggregate("count", {}, {}, false, {}), {});
        }
        input.plan = plan_of(partial_, std::move(input.plan));
        Starter start = &ShardReader::start;
        if (top && !node_.keys.empty() && top->count > 0 && top->count <= most_top_groups) {
            narrow(input.plan, start, *top);
        }
        Plan rows = gather(std::move(input), columns_, std::move(start));
        return plan_of(merging_, has_rows ? plan_of(FilterNode{has_rows}, std::move(rows)) : std::move(rows));
    }

private:
    bool is_apart(const AggregateCall& call) const { return counts_apart(call, node_, sharding_key_); }

    ExpressionPointer partial_key(const ExpressionPointer& value) {
        const ColumnId id = partial_.keys.emplace_back(Computed{ids_.next(), value}).id;
        return columns_.emplace_back(make_column(id, value->type, describe(*value)));
    }

    ExpressionPointer partial_call(const AggregatePointer& function, const Expressions& arguments) {
        const auto is_plain_count = [](const AggregateCall& call) {
            return call.function->name == "count" && call.arguments.empty() && !call.function->result.is_nullable();
        };
        if (const auto known = std::ranges::find_if(partial_.calls, is_plain_count);
            known != partial_.calls.end() && is_plain_count({0, function, arguments})) {
            return *std::ranges::find(columns_, known->id, &Expression::column);
        }
        const ColumnId id = partial_.calls.emplace_back(AggregateCall{ids_.next(), function, arguments}).id;
        return columns_.emplace_back(make_column(id, function->result, function->name));
    }

    AggregateCall merged(const AggregateCall& call) {
        if (AggregatePointer merger = merger_of_results(*call.function, is_apart(call))) {
            return {call.id, std::move(merger), {partial_call(call.function, call.arguments)}};
        }
        return {call.id, taking_states(call.function), {partial_call(giving_states(call.function), call.arguments)}};
    }

    AggregateCall over_distinct_rows(const AggregateCall& call) {
        if (distinct_columns_.empty()) {
            std::ranges::transform(call.arguments, std::back_inserter(distinct_columns_),
                                   [this](const ExpressionPointer& argument) { return partial_key(argument); });
        }
        return {call.id, call.function, distinct_columns_};
    }

    /// Lets the shards leave out the groups that `top` does not need, where that is sure to be right.
    void narrow(Plan& plan, Starter& start, const Top& top) const {
        const auto is_exact = [](const Computed& key) { return is_exact_key(key.value->type); };
        if (!std::ranges::all_of(node_.keys, is_exact)) {
            return;
        }
        if (top.order.empty() && node_.calls.empty()) {
            plan = plan_of(LimitNode{top.count}, std::move(plan));
        } else if (top.order.empty() && distinct_columns_.empty()) {
            start = start_with_any(top.count);
        } else if (!distinct_columns_.empty()) {
            if (std::optional<AggregateNode> counting = counting_for(top)) {
                start = start_by_counting(std::move(*counting), top.count, top.order.size() > 1);
            }
        } else if (std::optional<SortNode> sort = sort_by_keys(top.order)) {
            plan = plan_of(LimitNode{top.count}, plan_of(std::move(*sort), std::move(plan)));
        } else if (ExpressionPointer measure = measure_of(top.order[0])) {
            start = start_with_greatest(std::move(measure), top.count, top.order.size() > 1);
        }
    }

    /// The order for the shards, if the keys alone decide it and leave no tie. A group that is among the first of all
    /// is then among the first of each shard.
    std::optional<SortNode> sort_by_keys(const std::vector<OrderKey>& order) const {
        SortNode sort;
        ColumnSet used;
        for (OrderKey key : order) {
            if (!key.value->is_column() || std::ranges::count(node_.keys, key.value->column, &Computed::id) == 0) {
                break;
            }
            used.insert(key.value->column);
            key.value = substitute(key.value, merging_.keys);
            sort.keys.push_back(std::move(key));
        }
        const bool is_total = used.size() == node_.keys.size();
        return is_total || (node_.calls.empty() && sort.keys.size() == order.size()) ? std::optional(sort)
                                                                                     : std::nullopt;
    }

    /// The shards' column whose sums `key` puts in descending order, or null.
    ExpressionPointer measure_of(const OrderKey& key) const {
        for (std::size_t i = 0; i < node_.calls.size() && key.descending && key.value->is_column(); ++i) {
            if (node_.calls[i].id == key.value->column && (only_grows(node_.calls[i]) || is_apart(node_.calls[i]))) {
                const ExpressionPointer& partial = merging_.calls[i].arguments[0];
                return partial->type.id() == TypeId::uint64 ? partial : nullptr;
            }
        }
        return nullptr;
    }

    /// The grouping with only the call by which `top` descends, if running that first pays by sparing distinct rows.
    /// A plain count or sum is cheap. A distinct count pays only where rows are costly to send, as with strings.
    std::optional<AggregateNode> counting_for(const Top& top) const {
        if (top.order.empty() || !top.order[0].descending || !top.order[0].value->is_column()) {
            return std::nullopt;
        }
        const auto call = std::ranges::find(node_.calls, top.order[0].value->column, &AggregateCall::id);
        const auto is_string = [](const Computed& key) { return key.value->type.is_string(); };
        const bool pays =
            call != node_.calls.end() &&
            (skips_repeats(*call) ? is_distinct_count(*call->function) && std::ranges::any_of(node_.keys, is_string)
                                  : only_grows(*call));
        return pays ? std::optional(AggregateNode{node_.keys, {*call}}) : std::nullopt;
    }

    const AggregateNode& node_;
    ExpressionPointer sharding_key_;
    ColumnIds& ids_;
    AggregateNode partial_;
    AggregateNode merging_;
    Expressions columns_;  // Those of `partial_`.
    Expressions distinct_columns_;
};

}  // namespace

bool has_unique_keys(const AggregateNode& node, const Fragment& input, QueryContext& context) {
    const Plan* scan = &input.plan;
    while (std::holds_alternative<FilterNode>(scan->node)) {
        scan = scan->inputs.data();
    }
    AggregateNode sampled;
    std::ranges::copy_if(node.keys, std::back_inserter(sampled.keys), [](const Computed& key) {
        const Type& type = key.value->type;
        return key.value->is_column() && !type.is_string() && !type.is_nested() && width_of(type.physical()) >= 8;
    });
    if (sampled.keys.empty() || !std::holds_alternative<ScanNode>(scan->node) || std::get<ScanNode>(scan->node).final) {
        return false;
    }
    const AggregatePointer count = bind_aggregate("count", {}, {}, false, {});
    const ExpressionPointer groups = make_column(ColumnIds::for_operators, count->result, "");
    const Plan plan = plan_of(AggregateNode{.calls = {{groups->column, count}}},
                              plan_of(std::move(sampled), plan_of(LimitNode{sample_rows}, *scan)));
    ShardReader reader({input.table, {input.shards[0]}}, context);
    const Value found = reader.fetch(plan, {groups})[0].front().columns[0].value_at(0);
    return found.as_integer() + most_repeats_in_sample >= sample_rows;
}

Plan aggregate_on_shards(const AggregateNode& node, Fragment input, const ExpressionPointer& sharding_key,
                         const std::optional<Top>& top, ColumnIds& ids) {
    AggregateNode unfolded = node;
    std::vector<Computed> averages = unfold_averages(unfolded, ids);
    Plan groups = TwoLevels(unfolded, sharding_key, ids).finish(std::move(input), top);
    return averages.empty() ? groups : plan_of(ComputeNode{std::move(averages)}, std::move(groups));
}

}  // namespace howdah::cluster
