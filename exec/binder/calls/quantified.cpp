// ExpressionBinder's ANY and ALL: over a subquery or an array.
#include <algorithm>

#include "exec/binder/calls/member_lists.h"
#include "exec/binder/calls/postgres_calls.h"
#include "exec/binder/calls/set_functions.h"
#include "exec/binder/constants.h"
#include "exec/binder/conversions.h"
#include "exec/binder/expression_binder.h"
#include "exec/binder/parameters.h"
#include "exec/binder/query.h"
#include "exec/functions/comparison_key.h"

namespace howdah::binder {

namespace {

/// `value = ANY (array)`, for an array that differs from row to row.
ExpressionPointer in_array(const ExpressionPointer& value, const ExpressionPointer& array,
                           const Environment& environment) {
    const Settings& settings = environment.settings;
    const ExpressionPointer elements = empty_if_null(array, settings);
    ExpressionPointer has = make_user_call("has", {elements, value}, environment);
    if (!value->type.is_nullable() && !array->type.is_nullable()) {
        return has;
    }
    const ExpressionPointer is_null = make_call("or",
                                                {make_call("isNull", {environment.binding.repeat(value)}, settings),
                                                 make_call("isNull", {environment.binding.repeat(array)}, settings)},
                                                settings);
    return unknown_if(is_null, make_call("and", {make_call("not", {is_null}, settings), has}, settings), settings);
}

/// Makes a subquery give one tuple: its least and greatest values, whether it has a NULL, and whether it has a row.
ExpressionPointer summary_of(CorrelatedQuery subquery, const Environment& environment) {
    const Settings& settings = environment.settings;
    BoundQuery& query = subquery.query;
    check_width(1, query.results.size());
    const ExpressionPointer value = as_nullable(query.results[0], settings);
    MadeColumns made(environment.binding);
    const auto aggregate = [&](const char* name, const ExpressionPointer& argument) {
        const AggregatePointer function = bind_aggregate(name, {&argument->type, 1}, {}, false, {});
        return made.aggregate(function, {make_cast(argument, function->parameters[0], CastMode::convert, settings)},
                              name);
    };
    const ExpressionPointer is_null = make_call("isNull", {value}, settings);
    query.results = {make_call(
        "tuple",
        {aggregate("min", value), aggregate("max", value), aggregate("sum", is_null), aggregate("count", is_null)},
        settings)};
    add_node(query.plan, AggregateNode{.calls = made.aggregates()});
    const Type type = query.results[0]->type;
    return make_subquery(Expression::Kind::scalar_subquery, type, std::move(subquery));
}

/// `value < ANY (query)` and its like, which the query's least and greatest values decide.
ExpressionPointer compare_with_rows(const ExpressionPointer& value, const std::string& function, bool all,
                                    CorrelatedQuery subquery, const Environment& environment) {
    const Settings& settings = environment.settings;
    if (!function.starts_with("less") && !function.starts_with("greater") && function != "equals" &&
        function != "notEquals") {
        throw Error(SqlState::feature_not_supported,
                    "ANY and ALL over a subquery are supported only with =, <>, <, <=, > and >=");
    }
    const Expressions parts = fields_of(summary_of(std::move(subquery), environment), settings);
    const auto is_positive = [&](const ExpressionPointer& count) {
        return make_call("greater", {count, make_count(0)}, settings);
    };
    // ALL holds unless it fails for any.
    const auto decides = [&](const ExpressionPointer& bound) {
        const ExpressionPointer holds =
            make_user_call(function, {environment.binding.repeat(value), bound}, environment);
        return all ? make_call("not", {holds}, settings) : holds;
    };
    ExpressionPointer any = make_call("or", {decides(parts[0]), decides(parts[1])}, settings);
    any = means_postgres(settings) ? unknown_if(is_positive(parts[2]), any, settings) : any;
    any = make_call("and", {is_positive(parts[3]), any}, settings);
    return all ? make_call("not", {any}, settings) : any;
}

}  // namespace

ExpressionPointer ExpressionBinder::compare_with_elements(const ast::Call& call, const ExpressionPointer& array) {
    const bool all = call.name == "allOf";
    const ast::Name element{"_element", true, call.arguments[1]->offset};
    ast::ExpressionPtr test = ast::make_operator(call.arguments[2]->as<ast::Literal>()->text,
                                                 {call.arguments[0], ast::make_identifier(element)}, element.offset);
    // ALL holds unless it fails for any.
    test = all ? ast::make_operator("not", {test}, element.offset) : test;
    const ExpressionPointer tests = apply_lambda({{element}, test}, {empty_if_null(array, settings())}, nullptr);
    const auto any_is = [&](const Value& outcome) {
        return make_call(
            "has",
            {environment_.binding.repeat(tests), make_constant(predicate_type().nullable(outcome.is_null()), outcome)},
            settings());
    };
    const ExpressionPointer has_null = make_call(
        "or", {make_call("isNull", {environment_.binding.repeat(array)}, settings()), any_is(Value())}, settings());
    const ExpressionPointer any = unknown_if(has_null, any_is(Value::integer(1)), settings());
    return all ? make_call("not", {any}, settings()) : any;
}

ExpressionPointer ExpressionBinder::bind_quantified(const ast::Call& call) {
    const bool all = call.name == "allOf";
    const std::string& function = call.arguments[2]->as<ast::Literal>()->text;
    const ast::Expression& left = *call.arguments[0];
    const ast::Expression& right = *call.arguments[1];
    const bool is_membership = function == (all ? "notEquals" : "equals");
    const auto conclude = [&](const ExpressionPointer& is_member) {
        return all ? this->call("not", {is_member}) : is_member;
    };
    if (right.as<ast::Subquery>() && is_membership) {
        return conclude(bind_in(left, right));
    }

    if (const auto* subquery = right.as<ast::Subquery>()) {
        return compare_with_rows(bind(left), function, all, bind_subquery(*subquery->query), environment_);
    }

    const bool left_is_untyped = is_untyped_parameter(left, environment_.context());
    ExpressionPointer value = left_is_untyped ? nullptr : bind(left);
    const Type expected = Type::array(value ? type_to_compare_with(*value) : TypeId::string);
    const bool is_typed = right.as<ast::Parameter>() || takes_members_type(right, expected.element());
    ExpressionPointer array = bind(right, is_typed ? &expected : nullptr);
    if (array->type.is_string() || array->type.id() == TypeId::nothing) {
        array = make_cast(array, Type::array(expected.element().nullable()), CastMode::convert, settings());
    }
    if (array->type.id() != TypeId::array) {
        throw Error(SqlState::feature_not_supported, "ANY and ALL take an array or a subquery");
    }
    value = value ? value : bind(left, &array->type.element());

    if (is_null_constant(array) || (array->is_column() && is_unknown_parameter(array->column))) {
        return make_constant(predicate_type().nullable(), Value());
    }
    const bool can_be_unknown = value->type.is_nullable() || array->type.element().is_nullable();
    if (!array->is_constant() && is_membership && !has_comparison_key(value->type) &&
        !(can_be_unknown && means_postgres(settings()))) {
        return conclude(in_array(value, array, environment_));
    }
    if (!array->is_constant() && !array->is_call("array")) {
        return compare_with_elements(call, array);
    }
    const Expressions elements =
        array->is_constant() ? members_within(array, value->type, settings()) : array->arguments;
    if (is_membership) {
        std::vector<Expressions> members(elements.size());
        std::ranges::transform(elements, members.begin(), [](const auto& element) { return Expressions{element}; });
        return conclude(in_list({value}, std::move(members), true, environment_));
    }
    const Comparison comparison = regex_operator(function).value_or(Comparison{function});
    Expressions tests = {make_constant(predicate_type(), Value::integer(all ? 1 : 0))};
    for (const ExpressionPointer& element : elements) {
        const ExpressionPointer test = this->call(comparison.function, {environment_.binding.repeat(value), element});
        tests.push_back(comparison.negated ? this->call("not", {test}) : test);
    }
    return connect(all ? "and" : "or", std::move(tests), settings());
}

}  // namespace howdah::binder
