#include "exec/binder/clauses/aggregation.h"

#include <algorithm>

#include "exec/aggregates/combinators.h"
#include "exec/binder/calls/postgres_calls.h"
#include "exec/binder/constants.h"

namespace howdah::binder {

namespace {

using Sets = std::vector<ast::GroupingSet>;

bool has_key(const ast::GroupingSet& set, std::size_t key) {
    return std::ranges::find(set, key) != set.end();
}

/// An array with a number for each set.
ExpressionPointer for_each_set(const Sets& sets, const Type& type,
                               const std::function<Int128(const ast::GroupingSet&)>& number) {
    Value::List numbers(sets.size());
    std::ranges::transform(sets, numbers.begin(), [&](const auto& set) { return Value::integer(number(set)); });
    return make_constant(Type::array(type), Value::list(std::move(numbers)));
}

ExpressionPointer default_of(const Type& type) {
    return make_constant(Vector::defaults(type, 1));
}

AggregatePointer stage_of(const BoundAggregate& whole, std::string_view suffix, std::vector<Type> parameters,
                          const Aggregator& aggregator) {
    return std::make_shared<const BoundAggregate>(
        BoundAggregate{.name = whole.name + std::string(suffix),
                       .result = aggregator.result,
                       .parameters = std::move(parameters),
                       .aggregator = std::make_shared<const Aggregator>(aggregator)});
}

/// Finds the first grouping at or below the top of `plan`.
Plan& topmost_grouping(Plan& plan) {
    return std::holds_alternative<AggregateNode>(plan.node) ? plan : topmost_grouping(plan.inputs[0]);
}

}  // namespace

void Aggregation::add_plain(Plan& plan) {
    add_node(plan, grouping_equal_values({grouping_.keys(), made_.aggregates()}, environment_.binding));
    add_grouping_calls(plan, {});
}

Aggregation::Stages Aggregation::split_aggregates() const {
    if (!made_.aggregate_order().empty()) {
        throw Error(SqlState::feature_not_supported,
                    "an aggregate with ORDER BY is not supported with grouping sets, or with both TOTALS and HAVING");
    }
    const Type nullable_state = Type(TypeId::string).nullable();
    Stages stages;
    for (const auto& [id, function, arguments] : made_.aggregates()) {
        const Aggregator& aggregator = *function->aggregator;
        const ExpressionPointer state = environment_.binding.new_column(TypeId::string, function->name + "State");
        stages.states.push_back(
            {state->column, stage_of(*function, "State", function->parameters, giving_states(aggregator, state->type)),
             arguments});
        stages.merges.push_back({id,
                                 stage_of(*function, "Merge", {nullable_state},
                                          skipping_rows(taking_states(aggregator), {.skips_nulls = true})),
                                 {make_cast(state, nullable_state, CastMode::convert, {})}});
    }
    return stages;
}

void Aggregation::add_sets(Plan& plan, const Sets& sets, bool has_empty_groups) {
    Binding& binding = environment_.binding;
    auto [states, merges] = split_aggregates();
    const ExpressionPointer number = binding.new_column(TypeId::uint16, "grouping set");
    set_number_ = binding.new_column(number->type, number->name);

    AggregateNode finest{.calls = std::move(states)};
    AggregateNode merging{.keys = {{set_number_->column, number}}, .calls = std::move(merges)};
    for (std::size_t key = 0; key < grouping_.keys().size(); ++key) {
        const auto& [id, value] = grouping_.keys()[key];
        const ExpressionPointer column = binding.new_column(value->type, grouping_.key_columns()[key]->name);
        finest.keys.push_back({column->column, value});
        merging.keys.push_back({id, masked_key(column, key, sets, number)});
    }
    add_node(plan, std::move(finest));
    add_node(plan, ArrayJoinNode{{{number->column, for_each_set(sets, number->type, [&](const auto& set) {
                                       return &set - sets.data() + 1;
                                   })}}});
    if (has_empty_groups) {
        add_empty_groups(plan, merging, sets);
    }
    add_node(plan, grouping_equal_values(std::move(merging), binding));
    add_grouping_calls(plan, sets);
}

ExpressionPointer Aggregation::masked_key(const ExpressionPointer& value, std::size_t key, const Sets& sets,
                                          const ExpressionPointer& set_number) const {
    const Type& type = grouping_.key_columns()[key]->type;
    const ExpressionPointer flags =
        for_each_set(sets, TypeId::uint8, [&](const auto& set) { return has_key(set, key) ? 1 : 0; });
    const ExpressionPointer is_kept = make_call("arrayElement", {flags, set_number}, {});
    const ExpressionPointer choice =
        make_call("if", {is_kept, make_cast(value, type, CastMode::convert, {}), default_of(type)}, {});
    return make_cast(choice, type, CastMode::convert, {});
}

void Aggregation::add_empty_groups(Plan& plan, AggregateNode& merging, const Sets& sets) const {
    Binding& binding = environment_.binding;
    Value::List empty_sets;
    for (std::size_t i = 0; i < sets.size(); ++i) {
        if (sets[i].empty()) {
            empty_sets.push_back(Value::integer(i + 1));
        }
    }
    if (empty_sets.empty()) {
        return;
    }
    const ExpressionPointer number = binding.new_column(set_number_->type, set_number_->name);
    const Chunk numbers{{Vector::from_values(number->type, empty_sets)}, empty_sets.size()};

    UnionNode both{.columns = std::vector<Expressions>(2)};
    Plan holder{std::move(merging)};
    for_each_expression(holder, [&](ExpressionPointer& value) {
        both.columns[0].push_back(value);
        both.columns[1].push_back(both.ids.empty() ? number : default_of(value->type));
        value = binding.new_column(value->type, value->name);
        both.ids.push_back(value->column);
    });
    merging = std::get<AggregateNode>(std::move(holder.node));
    add_node(plan, std::move(both));
    plan.inputs.push_back({RowsNode{{number}, std::make_shared<const Chunk>(numbers)}});
}

void Aggregation::add_grouping_calls(Plan& plan, const Sets& sets) const {
    ComputeNode node;
    for (const auto& [column, keys] : made_.grouping_calls()) {
        std::vector<std::optional<std::size_t>> positions;
        for (const ExpressionPointer& key : keys) {
            if (!positions.emplace_back(grouping_.position_of(*key)) && !key->is_constant()) {
                throw Error(SqlState::grouping_error, "argument {} of grouping is not a key of GROUP BY",
                            describe(*key));
            }
        }
        const ExpressionPointer masks = for_each_set(sets, TypeId::uint64, [&](const auto& set) {
            Int128 mask = 0;
            for (const auto& position : positions) {
                mask = 2 * mask + (position && !has_key(set, *position) ? 1 : 0);
            }
            return mask;
        });
        node.columns.push_back(
            {column->column, set_number_ ? make_call("arrayElement", {masks, set_number_}, {}) : make_count(0)});
    }
    if (!node.columns.empty()) {
        add_node(plan, std::move(node));
    }
}

void Aggregation::add_totals(Plan& plan, bool after_having) {
    if (after_having && set_number_) {
        throw Error(SqlState::feature_not_supported,
                    "WITH TOTALS and HAVING are not supported together with grouping sets");
    }
    Plan totals;
    if (after_having) {
        auto [states, merges] = split_aggregates();
        totals = plan;
        std::ranges::move(states, std::back_inserter(std::get<AggregateNode>(topmost_grouping(totals).node).calls));
        add_node(totals, AggregateNode{.calls = std::move(merges)});
    } else {
        Plan& of_rows = set_number_ ? topmost_grouping(topmost_grouping(plan).inputs[0]) : topmost_grouping(plan);
        totals = plan_of(AggregateNode{.calls = made_.aggregates()}, of_rows.inputs[0]);
    }
    ComputeNode keys;
    for (std::size_t key = 0; key < grouping_.keys().size(); ++key) {
        const auto& [id, value] = grouping_.keys()[key];
        keys.columns.push_back(
            {id, make_cast(default_of(value->type), grouping_.key_columns()[key]->type, CastMode::convert, {})});
    }
    if (set_number_) {
        keys.columns.push_back({set_number_->column, make_constant(set_number_->type, Value::integer(1))});
    }
    add_node(totals, std::move(keys));
    std::get<AggregateNode>(topmost_grouping(plan).node).totals = std::make_shared<const Plan>(std::move(totals));
}

}  // namespace howdah::binder
