// ExpressionBinder's calls: which kind each is, and the arguments of a function.
#include <algorithm>

#include "catalog/transaction.h"
#include "exec/binder/calls/member_lists.h"
#include "exec/binder/calls/postgres_calls.h"
#include "exec/binder/calls/server_functions.h"
#include "exec/binder/calls/session_functions.h"
#include "exec/binder/calls/set_functions.h"
#include "exec/binder/constants.h"
#include "exec/binder/conversions.h"
#include "exec/binder/expression_binder.h"
#include "exec/binder/parameters.h"

namespace howdah::binder {

namespace {

/// What the argument at `position` should be, for the call's result to be `expected`.
const Type* expected_argument(std::string_view function, const Type* expected, std::size_t position) {
    if (!expected) {
        return nullptr;
    }
    if (function == "array" && expected->id() == TypeId::array) {
        return &expected->element();
    }
    if (function == "tuple" && expected->id() == TypeId::tuple && position < expected->fields().size()) {
        return &expected->fields()[position];
    }
    if (function == "map" && expected->id() == TypeId::map) {
        return &expected->element().fields()[position % 2];
    }
    return function == "negate" ? expected : nullptr;
}

/// Only one written as a literal takes its type from the expected one: `[1.5, x]` must stay an array of floats.
bool takes_expected_type(const ast::Expression& argument) {
    return argument.as<ast::Literal>() || argument.as<ast::Parameter>() ||
           ((ast::as_call(argument, "array") || ast::as_call(argument, "tuple") || ast::as_call(argument, "map")) &&
            std::ranges::all_of(ast::children(argument),
                                [](const auto& child) { return takes_expected_type(*child); }));
}

/// `($1, $2)`.
bool is_row_of_parameters(const ast::Expression& argument) {
    const ast::Call* row = ast::as_call(argument, "tuple");
    return row != nullptr &&
           std::ranges::any_of(row->arguments, [](const auto& field) { return field->template as<ast::Parameter>(); });
}

/// Whether `operand`, which was `written`, is a number that became a float, though `peer` has exact digits.
bool needs_exact_digits(std::string_view function, const ast::Expression& written, const Expression& operand,
                        const Expression& peer) {
    constexpr auto comparisons =
        std::to_array<std::string_view>({"equals", "notEquals", "less", "greater", "lessOrEquals", "greaterOrEquals",
                                         "isDistinctFrom", "isNotDistinctFrom"});
    return peer.type.id() == TypeId::decimal && operand.type.is_float() && written.as<ast::Literal>() &&
           std::ranges::count(comparisons, function) > 0;
}

bool are_rows_of_one_width(const Expressions& operands) {
    return operands.size() == 2 && operands[0]->is_call("tuple") && operands[1]->is_call("tuple") &&
           operands[0]->arguments.size() == operands[1]->arguments.size();
}

/// Whether `t.*` is one value to this function.
bool takes_whole_row(std::string_view function) {
    const std::string name = ast::lower_case(function);
    return name == "row_to_json" || name == "to_json" || name == "to_jsonb" || name == "isdistinctfrom" ||
           name == "isnotdistinctfrom";
}

}  // namespace

void check_argument_count(std::string_view function, std::size_t given, std::size_t wanted) {
    if (given != wanted) {
        throw Error(SqlState::undefined_function, "function {} takes {} argument{}, not {}", function, wanted,
                    wanted == 1 ? "" : "s", given);
    }
}

std::string constant_string(const Expression& expression, std::string_view what) {
    if (!expression.is_constant() || !expression.type.is_string() || expression.constant.is_null(0)) {
        throw Error(SqlState::datatype_mismatch, "{} must be a constant string", what);
    }
    return std::string(expression.constant.string_at(0));
}

ExpressionPointer ExpressionBinder::call(std::string_view function, Expressions arguments) const {
    // PostgreSQL's vectors count from 0, which only its own function knows.
    if (function == "arrayElement" && !means_postgres(settings()) && arguments.size() == 2 &&
        arguments[0]->type.id() == TypeId::array && arguments[0]->type.has_flavour()) {
        arguments[1] = call("plus", {arguments[1], make_constant(TypeId::int32, Value::integer(1))});
    }
    // Field by field. As one key of a join, a tuple would match its NULLs too.
    if (function == "equals" && means_postgres(settings()) && are_rows_of_one_width(arguments)) {
        Expressions equalities;
        for (std::size_t i = 0; i < arguments[0]->arguments.size(); ++i) {
            equalities.push_back(call("equals", {arguments[0]->arguments[i], arguments[1]->arguments[i]}));
        }
        return connect("and", std::move(equalities), settings());
    }
    add_implicit_casts(function, arguments, settings());
    function = function_for(function, arguments, settings());
    return make_user_call(function, std::move(arguments), environment_);
}

ExpressionPointer ExpressionBinder::bind_call(const ast::Call& call, const Type* expected) {
    if (auto gathered = call.is_operator ? nullptr : bind_json_aggregate(call)) {
        return gathered;
    }
    if (call.clauses && call.clauses->over) {
        return bind_window_call(call);
    }
    if (!call.is_operator && is_aggregate_function(call.name)) {
        return bind_aggregate_call(call);
    }
    if (call.distinct || !call.parameters.empty() || call.clauses) {
        throw Error(SqlState::undefined_function, "there is no aggregate function {}", call.name)
            .with_detail("Only an aggregate function takes DISTINCT, ORDER BY, FILTER or two lists of arguments.");
    }
    if (auto derived = call.is_operator ? bind_derived_operator(call) : nullptr) {
        return derived;
    }
    if (means_postgres(settings()) && ast::lower_case(call.name) == "regexp_matches") {
        throw Error(SqlState::feature_not_supported, "set-returning function regexp_matches is not supported")
            .with_hint("regexp_match gives the groups of the first match, and extractAll lists all matches.");
    }
    if (is_set_function(call.name)) {
        return bind_set_call(call);
    }
    if (auto special = bind_special_call(call)) {
        return special;
    }
    if (auto applied = bind_lambda_call(call)) {
        return applied;
    }
    if (auto created = call.is_operator ? nullptr : bind_created_function(call)) {
        return created;
    }
    const bool passes_type = expected && std::ranges::all_of(call.arguments, [](const auto& argument) {
                                 return takes_expected_type(*argument);
                             });
    Expressions arguments = bind_arguments(call.name, call.arguments, passes_type ? expected : nullptr);
    if (is_session_function(call.name)) {
        return bind_session_function(call, arguments, environment_);
    }
    if (is_server_function(call.name)) {
        return bind_server_function(call, arguments, scope_);
    }
    return call_running_subqueries(call.name, std::move(arguments));
}

ExpressionPointer ExpressionBinder::call_running_subqueries(std::string_view function, Expressions arguments) const {
    try {
        return call(function, arguments);
    } catch (const Error&) {
        const Expressions written = arguments;
        for (ExpressionPointer& argument : arguments) {
            argument = with_subqueries_run(argument, environment_.context());
        }
        if (arguments == written) {
            throw;
        }
    }
    return call(function, std::move(arguments));
}

Expressions ExpressionBinder::bind_arguments(std::string_view function, const ast::Expressions& arguments,
                                             const Type* expected) {
    Expressions bound;
    std::vector<std::pair<std::size_t, const ast::Expression*>> untyped;
    for (const ast::ExpressionPtr& argument : arguments) {
        const Type* type = expected_argument(function, expected, bound.size());
        if (const auto* star = argument->as<ast::Star>();
            star && !star->qualifier.empty() &&
            (takes_whole_row(function) || (function.empty() && in_aggregate_ && means_postgres(settings())))) {
            bound.push_back(bind_whole_row(star->qualifier));
        } else if (stands_for_several(*argument)) {
            for (const ExpandedItem& item : expand(*argument)) {
                bound.push_back(bind(item));
            }
        } else if (bound.size() == 1 && bound[0] && is_row_of_parameters(*argument) && is_comparison(function)) {
            const Type row = type_to_compare_with(*bound[0]);
            bound.push_back(bind(*argument, &row));
        } else if (!type && is_untyped_parameter(*argument, environment_.context())) {
            untyped.emplace_back(bound.size(), argument.get());
            bound.emplace_back();
        } else {
            bound.push_back(bind(*argument, type));
        }
    }
    for (const auto& [position, parameter] : untyped) {
        const Type type = type_for_argument(function, bound, position, environment_);
        bound[position] = bind(*parameter, &type);
    }
    for (std::size_t i = 0; i < 2 && arguments.size() == 2 && bound.size() == 2; ++i) {
        if (needs_exact_digits(function, *arguments[i], *bound[i], *bound[1 - i])) {
            bound[i] = bind(*arguments[i], &bound[1 - i]->type);
        }
    }
    return bound;
}

Expressions ExpressionBinder::bind_set_arguments(std::string_view function, const ast::Expressions& arguments) {
    return bind_arguments(function == "generate_series" ? "pg_series" : function, arguments, nullptr);
}

ExpressionPointer ExpressionBinder::bind_set_call(const ast::Call& call) {
    if (!made_) {
        throw Error(SqlState::feature_not_supported, "set-returning function {} is not supported here", call.name);
    }
    const RowArrays rows = bind_set_function(call.name, bind_set_arguments(call.name, call.arguments), environment_);
    Expressions elements;
    for (const ExpressionPointer& array : rows.arrays) {
        elements.push_back(made_->element_of(array, MadeColumns::Kind::parallel_element));
    }
    if (elements.size() == 1) {
        return elements[0];
    }
    return make_cast(this->call("tuple", elements), Type::tuple(types_of(elements), rows.names), CastMode::convert,
                     settings());
}

ExpressionPointer ExpressionBinder::compare(std::string_view function, const ExpressionPointer& left,
                                            const ast::Expression& right) {
    if (is_untyped_parameter(right, environment_.context())) {
        const Type type = type_to_compare_with(*left);
        return call(function, {left, bind(right, &type)});
    }
    const ExpressionPointer value = bind(right);
    return call(function,
                {left, needs_exact_digits(function, right, *value, *left) ? bind(right, &left->type) : value});
}

ExpressionPointer ExpressionBinder::bind_created_function(const ast::Call& call) {
    Transaction* transaction = environment_.context().transaction;
    const SqlFunctionPtr function = transaction != nullptr ? transaction->find_function(call.name) : nullptr;
    if (!function) {
        return nullptr;
    }
    const ast::Lambda& lambda = *function->lambda->as<ast::Lambda>();
    const Expressions arguments = bind_arguments("", call.arguments, nullptr);
    check_argument_count(call.name, arguments.size(), lambda.parameters.size());
    try {
        return bind_lambda_body(lambda, arguments);
    } catch (const Error& error) {
        // Its offset counts within the function's text, which the user did not send.
        throw Error(error.state(), "{}", error.message())
            .with_detail("This is in function {}.", call.name)
            .with_hint("{}", error.hint());
    }
}

}  // namespace howdah::binder
