// ExpressionBinder's calls of aggregates and of window functions.
#include <algorithm>

#include "exec/aggregates/own_order.h"
#include "exec/binder/calls/postgres_calls.h"
#include "exec/binder/constants.h"
#include "exec/binder/expression_binder.h"
#include "exec/binder/parameters.h"
#include "exec/rows/row_evaluation.h"

namespace howdah::binder {

namespace {

const ast::CallClauses& clauses_of(const ast::Call& call) {
    static const ast::CallClauses none;
    return call.clauses ? *call.clauses : none;
}

/// FILTER is the combinator -If.
std::string function_name(const ast::Call& call) {
    return clauses_of(call).filter ? call.name + "If" : call.name;
}

/// The star of `count(*)` and `countIf(*, x)` stands for the row, and not for its columns.
bool counts_rows(const ast::Call& call) {
    const std::string name = ast::lower_case(call.name);
    const bool is_count =
        name == "count" || name.starts_with("countif") || name.starts_with("countstate") || name.starts_with("countor");
    return is_count && !call.distinct && !call.arguments.empty() && call.arguments[0]->as<ast::Star>() != nullptr;
}

/// `count(t.*)` leaves out the rows for which an outer join has found none in `t`.
const ScopeColumn* counted_witness(const ast::Call& call, const Scope& scope) {
    const ast::Star* star =
        counts_rows(call) && call.arguments.size() == 1 ? call.arguments[0]->as<ast::Star>() : nullptr;
    return star && !star->qualifier.empty() && scope.has_table(star->qualifier) ? scope.witness_of(star->qualifier)
                                                                                : nullptr;
}

/// What can fail or have an effect is computed only for the rows that pass.
ExpressionPointer only_if(const ExpressionPointer& filter, const ExpressionPointer& value, const Settings& settings) {
    if (!may_throw(*value) && !has_subquery(value)) {
        return value;
    }
    const ExpressionPointer choice =
        make_call("if", {filter, value, make_constant(Vector::defaults(value->type, 1))}, settings);
    return make_cast(choice, value->type, CastMode::convert, settings);
}

std::vector<Vector> values_of(const Expressions& constants, std::string_view function) {
    std::vector<Vector> values;
    for (const ExpressionPointer& constant : constants) {
        if (constant->is_column() && is_unknown_parameter(constant->column)) {
            values.push_back(Vector::defaults(constant->type, 1));
        } else if (constant->is_constant()) {
            values.push_back(constant->constant);
        } else {
            throw Error(SqlState::datatype_mismatch, "the parameters of {} must be constants", function);
        }
    }
    return values;
}

void cast_to(const std::vector<Type>& parameters, Expressions& arguments, const Settings& settings) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        arguments[i] = make_cast(arguments[i], parameters[i], CastMode::convert, settings);
    }
}

/// `window` with what it takes from the named one that it extends. A named window extends only those before it.
ast::Window complete(ast::Window window, std::span<const ast::NamedWindow> named) {
    while (window.base) {
        const ast::Name name = *window.base;
        const auto base =
            std::ranges::find_if(named, [&](const auto& one) { return matches(name, one.name.text, Match::any_case); });
        if (base == named.end()) {
            throw Error(SqlState::undefined_object, "window \"{}\" does not exist", name.text).at(name.offset);
        }
        if (!window.partition_by.empty() || (!window.order_by.empty() && !base->window.order_by.empty())) {
            throw Error(SqlState::windowing_error, "cannot override PARTITION BY or ORDER BY of window \"{}\"",
                        name.text)
                .at(name.offset);
        }
        window.base = base->window.base;
        window.partition_by = base->window.partition_by;
        window.order_by = window.order_by.empty() ? base->window.order_by : window.order_by;
        window.frame = window.frame ? window.frame : base->window.frame;
        named = {named.begin(), base};
    }
    return window;
}

}  // namespace

OrderKey order_key(ExpressionPointer value, const ast::OrderItem& item, const Settings& settings) {
    // To PostgreSQL, NULL is larger than every value.
    return {item.fill ? std::move(value) : comparable(value), item.descending,
            item.nulls_first.value_or(item.descending && means_postgres(settings))};
}

std::vector<OrderKey> ExpressionBinder::bind_order(const std::vector<ast::OrderItem>& items) {
    std::vector<OrderKey> keys;
    for (const ast::OrderItem& item : items) {
        if (ExpressionPointer value = bind(*item.expression); !value->is_constant()) {
            keys.push_back(order_key(std::move(value), item, settings()));
        }
    }
    return keys;
}

ExpressionBinder::AggregateInputs ExpressionBinder::bind_aggregate_inputs(const ast::Call& call) {
    const ast::CallClauses& clauses = clauses_of(call);
    AggregateInputs inputs;
    const Type fraction = TypeId::float64;
    for (const ast::ExpressionPtr& constant : clauses.within_group ? call.arguments : call.parameters) {
        const ExpressionPointer value = bind(*constant, constant->as<ast::Parameter>() ? &fraction : nullptr);
        inputs.constants.push_back(with_subqueries_run(value, environment_.context()));
    }
    if (clauses.within_group) {
        for (const ast::OrderItem& item : clauses.order_by) {
            inputs.arguments.push_back(bind(*item.expression));
        }
        if (clauses.order_by[0].descending) {
            inputs.constants.push_back(make_constant(TypeId::uint8, Value::integer(1)));
        }
    } else if (const ScopeColumn* witness = counted_witness(call, scope_)) {
        inputs.arguments = {witness->value};
    } else {
        inputs.arguments =
            bind_arguments("", {call.arguments.begin() + (counts_rows(call) ? 1 : 0), call.arguments.end()}, nullptr);
    }
    if (call.distinct && ast::lower_case(call.name) == "count") {
        std::ranges::transform(inputs.arguments, inputs.arguments.begin(), comparable);
    }
    if (inputs.arguments.size() == 2 && ast::lower_case(call.name) == "string_agg") {
        // NULL as a separator is none.
        const ExpressionPointer none = make_constant(TypeId::string, Value::string(""));
        ExpressionPointer& separator = inputs.arguments[1];
        separator = separator->type.is_nullable() ? make_call("ifNull", {separator, none}, settings()) : separator;
    }
    if (clauses.filter) {
        const ExpressionPointer filter = bind_condition(*clauses.filter, "FILTER");
        for (ExpressionPointer& argument : inputs.arguments) {
            argument = only_if(filter, argument, settings());
        }
        inputs.arguments.push_back(filter);
    }
    return inputs;
}

ExpressionPointer ExpressionBinder::bind_aggregate_call(const ast::Call& call) {
    if (ExpressionPointer outer = means_postgres(settings()) ? bind_outer_aggregate(call) : nullptr) {
        return outer;
    }
    if (!made_) {
        throw Error(SqlState::grouping_error, "aggregate function {} is not allowed here", call.name);
    }
    const ast::CallClauses& clauses = clauses_of(call);
    const bool was_in_aggregate = std::exchange(in_aggregate_, true);
    auto [constants, arguments] = bind_aggregate_inputs(call);
    std::vector<OrderKey> order = clauses.within_group ? std::vector<OrderKey>() : bind_order(clauses.order_by);
    in_aggregate_ = was_in_aggregate;
    for (OrderKey& key : order) {
        key.value = clauses.filter ? only_if(arguments.back(), key.value, settings()) : key.value;
    }

    Expressions read = arguments;
    std::ranges::transform(order, std::back_inserter(read), &OrderKey::value);
    for (const ExpressionPointer& value : read) {
        if (made_->has_aggregate(*value) || made_->has_window(*value)) {
            throw Error(SqlState::grouping_error,
                        "aggregate and window function calls cannot be nested in an aggregate");
        }
    }

    AggregatePointer function =
        bind_aggregate(function_name(call), types_of(arguments), values_of(constants, call.name), call.distinct,
                       settings(), means_postgres(settings()));
    cast_to(function->parameters, arguments, settings());
    std::string spelling =
        fmt::format("{}{}({}{})", function->name, constants.empty() ? "" : "(" + describe(constants) + ")",
                    call.distinct ? "DISTINCT " : "", describe(arguments));
    if (!order.empty() && !made_->order_aggregates_by(order)) {
        std::vector<SortKey> keys;
        for (const OrderKey& key : order) {
            keys.push_back({arguments.size(), key.descending, key.nulls_first});
            arguments.push_back(key.value);
            spelling += fmt::format(" {}{}", key.descending ? "DESC" : "ASC", key.nulls_first ? " NULLS FIRST" : "");
        }
        arguments = {make_call("tuple", arguments, settings())};
        function = in_own_order(*function, arguments[0]->type, std::move(keys));
    }
    return made_->aggregate(std::move(function), std::move(arguments), std::move(spelling));
}

ExpressionPointer ExpressionBinder::bind_json_aggregate(const ast::Call& call) {
    const std::string name = ast::lower_case(call.name);
    const bool makes_object = name == "json_object_agg" || name == "jsonb_object_agg";
    if (!makes_object && name != "json_agg" && name != "jsonb_agg") {
        return nullptr;
    }
    check_argument_count(call.name, call.arguments.size(), makes_object ? 2 : 1);
    ast::Call gathering = call;
    if (const auto* star = call.arguments[0]->as<ast::Star>(); star && !star->qualifier.empty()) {
        gathering.arguments[0] = ast::make_expression(ast::Identifier{star->qualifier}, call.arguments[0]->offset);
    }
    gathering.name = "array_agg";
    gathering.arguments = {ast::make_call("tuple", gathering.arguments, call.arguments[0]->offset)};
    return this->call(name.substr(0, name.find('_')) + "_of_rows", {bind_call(gathering, nullptr)});
}

FrameBound ExpressionBinder::bind_frame_bound(const ast::FrameBound& bound) {
    FrameBound result{static_cast<FrameBound::Kind>(bound.kind)};
    if (bound.distance) {
        const Type count = TypeId::int64;
        result.offset = values_of({bind(*bound.distance, &count)}, "a window's frame")[0];
    }
    return result;
}

ExpressionPointer ExpressionBinder::bind_window_call(const ast::Call& call) {
    const ast::CallClauses& clauses = clauses_of(call);
    if (!made_) {
        throw Error(SqlState::windowing_error, "window functions are not allowed here");
    }
    if (!clauses.order_by.empty()) {
        throw Error(SqlState::feature_not_supported, "an aggregate with both ORDER BY and OVER is not supported");
    }
    const ast::Window window = complete(*clauses.over, windows_);
    auto [constants, arguments] = bind_aggregate_inputs(call);
    WindowCall bound{.function = bind_window(function_name(call), types_of(arguments), values_of(constants, call.name),
                                             call.distinct, settings(), means_postgres(settings()))};
    cast_to(bound.function->parameters, arguments, settings());
    bound.arguments = std::move(arguments);
    if (window.frame) {
        bound.frame = {static_cast<WindowFrame::Unit>(window.frame->unit), bind_frame_bound(window.frame->start),
                       bind_frame_bound(window.frame->end)};
    }
    Expressions partition = bind_arguments("", window.partition_by, nullptr);
    std::ranges::transform(partition, partition.begin(), comparable);
    return made_->window({std::move(partition), bind_order(window.order_by), {std::move(bound)}});
}

}  // namespace howdah::binder
