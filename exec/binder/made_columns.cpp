#include "exec/binder/made_columns.h"

#include <algorithm>

namespace howdah::binder {

ExpressionPointer MadeColumns::aggregate(AggregatePointer function, Expressions arguments, std::string spelling) {
    const auto same = [](const auto& left, const auto& right) { return same_expression(*left, *right); };
    for (auto [entry, end] = aggregates_by_spelling_.equal_range(spelling); entry != end; ++entry) {
        const AggregateCall& known = aggregates_[entry->second];
        if (std::ranges::equal(known.arguments, arguments, same)) {
            return make_column(known.id, known.function->result, std::move(spelling));
        }
    }
    ExpressionPointer column = binding_.new_column(function->result, spelling);
    aggregates_by_spelling_.emplace(std::move(spelling), aggregates_.size());
    aggregate_ids_.insert(column->column);
    aggregates_.push_back({column->column, std::move(function), std::move(arguments)});
    return column;
}

ExpressionPointer MadeColumns::element_of(ExpressionPointer array) {
    for (const auto& [id, made] : made_) {
        if (made.is_element && same_expression(*made.input, *array)) {
            return made.column;
        }
    }
    // Each is a node of the plan, as a join is.
    ast::check_nesting(++element_count_ * ast::query_levels, 0);
    Type type = element_type(*array);
    return add(std::move(type), std::move(array), true);
}

ExpressionPointer MadeColumns::computed_once(const ExpressionPointer& value) {
    return is_deterministic(*value) ? value : add(value->type, value, false);
}

ExpressionPointer MadeColumns::add(Type type, ExpressionPointer input, bool is_element) {
    const std::string text = describe(*input);
    ExpressionPointer column = binding_.new_column(std::move(type), is_element ? "arrayJoin(" + text + ")" : text);
    made_.emplace(column->column, Made{column, std::move(input), is_element});
    return column;
}

bool MadeColumns::has_aggregate(const Expression& expression) const {
    return !aggregates_.empty() && any_part(expression, [&](const Expression& part) {
        if (!part.is_column()) {
            return false;
        }
        const auto made = made_.find(part.column);
        return made == made_.end() ? is_aggregate(part.column) : has_aggregate(*made->second.input);
    });
}

ExpressionPointer* MadeColumns::pending_input(ColumnId id) {
    const auto made = made_.find(id);
    return made == made_.end() || made->second.is_placed ? nullptr : &made->second.input;
}

void MadeColumns::place(const Expression& expression, Plan& plan) {
    if (made_.empty()) {
        return;
    }
    for (const ColumnId id : columns_of(expression)) {
        if (!pending_input(id)) {
            continue;
        }
        Made& made = made_.at(id);
        made.is_placed = true;
        const Binding::Step step(binding_, 0);
        place(*made.input, plan);
        const Computed computed{id, made.input};
        auto* top = std::get_if<ComputeNode>(&plan.node);
        if (made.is_element) {
            add_node(plan, ArrayJoinNode{{computed}});
        } else if (top && std::ranges::none_of(columns_of(*made.input), [&](ColumnId read) {
                       return std::ranges::find(top->columns, read, &Computed::id) != top->columns.end();
                   })) {
            top->columns.push_back(computed);
        } else {
            add_node(plan, ComputeNode{{computed}});
        }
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
