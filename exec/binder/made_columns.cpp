#include "exec/binder/made_columns.h"

#include <algorithm>

#include "exec/planner/volatility.h"

namespace howdah::binder {

namespace {

bool same_value(const ExpressionPointer& left, const ExpressionPointer& right) {
    return same_expression(*left, *right);
}

bool same_key(const OrderKey& left, const OrderKey& right) {
    return left.descending == right.descending && left.nulls_first == right.nulls_first &&
           same_value(left.value, right.value);
}

/// Whether `value` reads none of the columns that a node makes, and so can be an input of that node.
template <typename Made>
bool is_independent(const ExpressionPointer& value, const std::vector<Made>& made) {
    return std::ranges::none_of(columns_of(*value),
                                [&](ColumnId read) { return std::ranges::count(made, read, &Made::id) > 0; });
}

/// Calls over the same window share one node, and so one sort, unless one reads another's result.
void add_window(Plan& plan, WindowNode node) {
    auto* top = std::get_if<WindowNode>(&plan.node);
    const auto is_ready = [&](const ExpressionPointer& argument) { return is_independent(argument, top->calls); };
    if (top && std::ranges::equal(top->partition, node.partition, same_value) &&
        std::ranges::equal(top->order, node.order, same_key) &&
        std::ranges::all_of(node.calls[0].arguments, is_ready)) {
        top->calls.push_back(std::move(node.calls[0]));
    } else {
        add_node(plan, std::move(node));
    }
}

}  // namespace

ExpressionPointer MadeColumns::aggregate(AggregatePointer function, Expressions arguments, std::string spelling) {
    for (auto [entry, end] = aggregates_by_spelling_.equal_range(spelling); entry != end; ++entry) {
        const AggregateCall& known = aggregates_[entry->second];
        if (std::ranges::equal(known.arguments, arguments, same_value)) {
            return make_column(known.id, known.function->result, std::move(spelling));
        }
    }
    ExpressionPointer column = binding_.new_column(function->result, spelling);
    aggregates_by_spelling_.emplace(std::move(spelling), aggregates_.size());
    aggregate_ids_.insert(column->column);
    aggregates_.push_back({column->column, std::move(function), std::move(arguments)});
    return column;
}

ExpressionPointer MadeColumns::grouping(Expressions keys) {
    for (const GroupingCall& known : grouping_calls_) {
        if (std::ranges::equal(known.keys, keys, same_value)) {
            return known.column;
        }
    }
    ExpressionPointer column = binding_.new_column(Type(TypeId::uint64).marked(TypeMark::count), "grouping");
    aggregate_ids_.insert(column->column);
    grouping_calls_.push_back({column, std::move(keys)});
    return column;
}

void MadeColumns::add_nullable_key(ExpressionPointer key, ExpressionPointer column) {
    nullable_keys_.emplace_back(std::move(key), std::move(column));
}

ExpressionPointer MadeColumns::as_key(const ExpressionPointer& value) const {
    const auto found =
        std::ranges::find_if(nullable_keys_, [&](const auto& key) { return same_value(key.first, value); });
    return found == nullable_keys_.end() ? value : found->second;
}

void MadeColumns::forget_windows() {
    std::erase_if(made_, [](const auto& entry) { return entry.second.kind == Kind::window; });
}

bool MadeColumns::order_aggregates_by(const std::vector<OrderKey>& order) {
    if (aggregate_order_.empty()) {
        aggregate_order_ = order;
    }
    return std::ranges::equal(order, aggregate_order_, same_key);
}

ExpressionPointer MadeColumns::element_of(ExpressionPointer array, Kind kind) {
    for (const auto& [id, made] : made_) {
        if (made.kind == kind && same_expression(*made.inputs[0], *array)) {
            return made.column;
        }
    }
    const Type type = element_type(*array);
    const std::string name = "arrayJoin(" + describe(*array) + ")";
    return add(kind, type, {std::move(array)}, name);
}

ExpressionPointer MadeColumns::window(WindowNode node) {
    Expressions inputs;
    Plan holder{node};
    for_each_expression(holder, [&](ExpressionPointer& input) {
        if (has_window(*input)) {
            throw Error(SqlState::windowing_error, "window function calls cannot be nested");
        }
        inputs.push_back(input);
    });
    WindowCall& call = node.calls[0];
    ExpressionPointer column = add(Kind::window, call.function->result, std::move(inputs), call.function->name);
    call.id = column->column;
    made_.at(call.id).window = std::move(node);
    return column;
}

ExpressionPointer MadeColumns::computed_once(const ExpressionPointer& value) {
    // A subquery that reads no row becomes a constant.
    const bool is_stable = is_deterministic(*value) && (!is_volatile(*value) || columns_of(*value).empty());
    return is_stable ? value : add(Kind::computed, value->type, {value}, describe(*value));
}

ExpressionPointer MadeColumns::add(Kind kind, Type type, Expressions inputs, std::string name) {
    // Each may be a node of the plan, as a join is.
    ast::check_nesting((node_count_ += kind == Kind::computed ? 0 : 1) * ast::query_levels, 0);
    ExpressionPointer column = binding_.new_column(std::move(type), std::move(name));
    made_.emplace(column->column, Made{kind, column, std::move(inputs)});
    return column;
}

bool MadeColumns::reads(const Expression& expression, const std::function<bool(ColumnId)>& test) const {
    std::vector<ColumnId> open = columns_of(expression);
    std::unordered_set<ColumnId> seen;
    while (!open.empty()) {
        const ColumnId id = open.back();
        open.pop_back();
        if (test(id)) {
            return true;
        }
        if (const auto made = made_.find(id); made != made_.end() && seen.insert(id).second) {
            for (const ExpressionPointer& input : made->second.inputs) {
                std::ranges::copy(columns_of(*input), std::back_inserter(open));
            }
        }
    }
    return false;
}

bool MadeColumns::has_aggregate(const Expression& expression) const {
    return !aggregate_ids_.empty() && reads(expression, [&](ColumnId id) { return is_aggregate(id); });
}

bool MadeColumns::has_window(const Expression& expression) const {
    return !made_.empty() &&
           reads(expression, [&](ColumnId id) { return made_.contains(id) && made_.at(id).kind == Kind::window; });
}

Expressions* MadeColumns::pending_inputs(ColumnId id) {
    const auto made = made_.find(id);
    return made == made_.end() || made->second.is_placed ? nullptr : &made->second.inputs;
}

void MadeColumns::place(const Expression& expression, Plan& plan) {
    if (made_.empty()) {
        return;
    }
    for (const ColumnId id : columns_of(expression)) {
        if (pending_inputs(id)) {
            place(made_.at(id), plan);
        }
    }
}

void MadeColumns::place_windows(Plan& plan) {
    for (auto& [id, made] : made_) {
        if (made.kind == Kind::window && !made.is_placed) {
            place(made, plan);
        }
    }
}

void MadeColumns::place_sets(const Expression& expression, Plan& plan) {
    if (made_.empty()) {
        return;
    }
    reads(expression, [&](ColumnId id) {
        if (pending_inputs(id) && made_.at(id).kind == Kind::parallel_element) {
            place(made_.at(id), plan);
        }
        return false;
    });
}

void MadeColumns::place(Made& made, Plan& plan) {
    made.is_placed = true;
    const Binding::Step step(binding_, 0);
    for (const ExpressionPointer& input : made.inputs) {
        place(*input, plan);
    }
    if (made.kind == Kind::window) {
        Plan holder{made.window};
        auto input = made.inputs.begin();
        for_each_expression(holder, [&](ExpressionPointer& value) { value = *input++; });
        add_window(plan, std::get<WindowNode>(std::move(holder.node)));
        return;
    }
    const Computed computed{made.column->column, made.inputs[0]};
    auto* compute = std::get_if<ComputeNode>(&plan.node);
    auto* join = std::get_if<ArrayJoinNode>(&plan.node);
    if (made.kind == Kind::computed && compute && is_independent(computed.value, compute->columns)) {
        compute->columns.push_back(computed);
    } else if (made.kind == Kind::computed) {
        add_node(plan, ComputeNode{{computed}});
    } else if (made.kind == Kind::parallel_element && join && join->arrays[0].id == parallel_join_ &&
               is_independent(computed.value, join->arrays)) {
        join->arrays.push_back(computed);
    } else {
        add_node(plan, ArrayJoinNode{{computed}});
        parallel_join_ = made.kind == Kind::parallel_element ? std::optional(computed.id) : std::nullopt;
    }
}

Type element_type(const Expression& array) {
    if (array.type.id() != TypeId::array && array.type.id() != TypeId::map) {
        throw Error(SqlState::datatype_mismatch, "arrayJoin and ARRAY JOIN take an Array or a Map, not {}",
                    array.type.name());
    }
    return array.type.element();
}

}  // namespace howdah::binder
