// ExpressionBinder's calls: of functions, of aggregates, and of the forms that no function can stand for.
#include <algorithm>

#include "exec/binder/conversions.h"
#include "exec/binder/expression_binder.h"
#include "exec/binder/join_tables.h"
#include "exec/binder/parameters.h"
#include "exec/binder/query.h"
#include "exec/binder/session_functions.h"
#include "sql/parser.h"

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
    return function == "negate" ? expected : nullptr;
}

/// Only one written as a literal takes its type from the expected one: `[1.5, x]` must stay an array of floats.
bool takes_expected_type(const ast::Expression& argument) {
    return argument.as<ast::Literal>() || argument.as<ast::Parameter>() ||
           ((ast::as_call(argument, "array") || ast::as_call(argument, "tuple")) &&
            std::ranges::all_of(ast::children(argument),
                                [](const auto& child) { return takes_expected_type(*child); }));
}

std::string aggregate_spelling(const BoundAggregate& function, const Expressions& constants,
                               const Expressions& arguments, bool distinct) {
    return fmt::format("{}{}({}{})", function.name, constants.empty() ? "" : "(" + describe(constants) + ")",
                       distinct ? "DISTINCT " : "", describe(arguments));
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
    return make_call_with_parameters(function, std::move(arguments), settings());
}

ExpressionPointer ExpressionBinder::bind_call(const ast::Call& call, const Type* expected) {
    if (!call.is_operator && is_aggregate_function(call.name)) {
        return bind_aggregate_call(call);
    }
    if (call.distinct || !call.parameters.empty()) {
        throw Error(SqlState::undefined_function, "there is no aggregate function {}", call.name)
            .with_detail("Only an aggregate function takes DISTINCT or two lists of arguments.");
    }
    if (auto special = bind_special_call(call)) {
        return special;
    }
    const bool passes_type = expected && std::ranges::all_of(call.arguments, [](const auto& argument) {
                                 return takes_expected_type(*argument);
                             });
    Expressions arguments = bind_arguments(call.name, call.arguments, passes_type ? expected : nullptr);
    if (is_session_function(call.name)) {
        return bind_session_function(call, arguments, environment_);
    }
    return this->call(call.name, std::move(arguments));
}

Expressions ExpressionBinder::bind_arguments(std::string_view function, const ast::Expressions& arguments,
                                             const Type* expected) {
    Expressions bound;
    std::vector<std::pair<std::size_t, const ast::Expression*>> untyped;
    for (const ast::ExpressionPtr& argument : arguments) {
        const Type* type = expected_argument(function, expected, bound.size());
        if (const auto* star = argument->as<ast::Star>()) {
            for (const ScopeColumn* column : scope_.expand_star(star->qualifier)) {
                bound.push_back(column->value);
            }
        } else if (!type && is_untyped_parameter(*argument, environment_.context())) {
            untyped.emplace_back(bound.size(), argument.get());
            bound.emplace_back();
        } else {
            bound.push_back(bind(*argument, type));
        }
    }
    for (const auto& [position, parameter] : untyped) {
        const Type type = type_for_argument(function, bound, position, settings());
        bound[position] = bind(*parameter, &type);
    }
    return bound;
}

ExpressionPointer ExpressionBinder::bind_special_call(const ast::Call& call) {
    const std::string& name = call.name;
    const auto takes = [&](std::size_t count) { check_argument_count(name, call.arguments.size(), count); };
    if (name == "in" || name == "globalIn" || name == "notIn" || name == "globalNotIn") {
        takes(2);
        ExpressionPointer is_member = bind_in(*call.arguments[0], *call.arguments[1]);
        return name == "in" || name == "globalIn" ? is_member : this->call("not", {is_member});
    }
    if (name == "between" || name == "notBetween") {
        takes(3);
        return bind_between(call);
    }
    if (name == "caseWithExpression") {
        return bind_case(call);
    }
    if (name == "joinGet" || name == "joinGetOrNull") {
        return bind_join_get(call);
    }
    if (name == "exists" && call.arguments.size() == 1 && call.arguments[0]->as<ast::Subquery>()) {
        return make_subquery(Expression::Kind::exists, predicate_type(),
                             bind_subquery(*call.arguments[0]->as<ast::Subquery>()->query));
    }
    if (name == "CAST") {
        takes(2);
        return bind_cast(*call.arguments[0],
                         parse_type_name(constant_string(*bind(*call.arguments[1]), "a type's name")));
    }
    if (name == "arrayJoin") {
        takes(1);
        if (!made_) {
            throw Error(SqlState::feature_not_supported, "arrayJoin is not supported here");
        }
        return made_->element_of(bind(*call.arguments[0]));
    }
    return nullptr;
}

ExpressionPointer ExpressionBinder::bind_aggregate_call(const ast::Call& call) {
    if (!made_) {
        throw Error(SqlState::grouping_error, "aggregate function {} is not allowed here", call.name);
    }
    const Expressions constants = bind_arguments("", call.parameters, nullptr);
    std::vector<Vector> values;
    for (const ExpressionPointer& constant : constants) {
        if (!constant->is_constant()) {
            throw Error(SqlState::datatype_mismatch, "the parameters of {} must be constants", call.name);
        }
        values.push_back(constant->constant);
    }

    const bool counts_rows = ast::lower_case(call.name) == "count" && !call.distinct && call.arguments.size() == 1 &&
                             call.arguments[0]->as<ast::Star>();
    const bool was_in_aggregate = std::exchange(in_aggregate_, true);
    Expressions arguments = counts_rows ? Expressions() : bind_arguments("", call.arguments, nullptr);
    in_aggregate_ = was_in_aggregate;
    if (std::ranges::any_of(arguments, [&](const auto& argument) { return made_->has_aggregate(*argument); })) {
        throw Error(SqlState::grouping_error, "aggregate function calls cannot be nested");
    }

    AggregatePointer function = bind_aggregate(call.name, types_of(arguments), values, call.distinct, settings());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        arguments[i] = make_cast(arguments[i], function->parameters[i], CastMode::convert, settings());
    }
    std::string spelling = aggregate_spelling(*function, constants, arguments, call.distinct);
    return made_->aggregate(std::move(function), std::move(arguments), std::move(spelling));
}

ExpressionPointer ExpressionBinder::compare(std::string_view function, const ExpressionPointer& left,
                                            const ast::Expression& right) {
    if (is_untyped_parameter(right, environment_.context())) {
        const Type type = type_to_compare_with(*left);
        return call(function, {left, bind(right, &type)});
    }
    return call(function, {left, bind(right)});
}

ExpressionPointer ExpressionBinder::bind_between(const ast::Call& call) {
    const bool within = call.name == "between";
    const ast::Expressions& operands = call.arguments;
    ExpressionPointer value = is_untyped_parameter(*operands[0], environment_.context())
                                  ? bind_arguments("less", {operands[0], operands[1]}, nullptr)[0]
                                  : bind(*operands[0]);
    value = made_ ? made_->computed_once(value) : value;
    return this->call(within ? "and" : "or",
                      {compare(within ? "greaterOrEquals" : "less", value, *operands[1]),
                       compare(within ? "lessOrEquals" : "greater", environment_.binding.repeat(value), *operands[2])});
}

ExpressionPointer ExpressionBinder::bind_case(const ast::Call& call) {
    const ast::Expressions& parts = call.arguments;
    if (parts.size() < 4 || parts.size() % 2 != 0) {
        throw Error(SqlState::undefined_function,
                    "caseWithExpression takes a value, pairs of a case and its result, and a default");
    }
    ExpressionPointer subject = bind(*parts[0]);
    subject = made_ ? made_->computed_once(subject) : subject;
    ast::Expressions written_results;
    for (std::size_t i = 2; i < parts.size(); i += 2) {
        written_results.push_back(parts[i]);
    }
    written_results.push_back(parts.back());
    const Expressions results = bind_arguments("coalesce", written_results, nullptr);
    check_argument_count("CASE", results.size(), written_results.size());

    Expressions arguments;
    for (std::size_t i = 0; i + 1 < results.size(); ++i) {
        arguments.push_back(compare("equals", environment_.binding.repeat(subject), *parts[1 + 2 * i]));
        arguments.push_back(results[i]);
    }
    arguments.push_back(results.back());
    return this->call("multiIf", std::move(arguments));
}

ExpressionPointer ExpressionBinder::bind_join_get(const ast::Call& call) {
    if (call.arguments.size() < 3) {
        throw Error(SqlState::undefined_function, "{} takes a Join table, the name of a column and the keys",
                    call.name);
    }
    const ast::Expression& table = *call.arguments[0];
    const auto written = table_named_by(table);
    const ast::TableName name =
        written && resolve(table.as<ast::Identifier>()->parts).parts == 0
            ? *written
            : table_in_string(constant_string(*bind(table), "the name of joinGet's table"), table.offset);
    const JoinLookup lookup(name, constant_string(*bind(*call.arguments[1]), "the name of joinGet's column"),
                            environment_);

    const std::vector<Type> key_types = lookup.key_types();
    check_argument_count(call.name, call.arguments.size(), 2 + key_types.size());
    Expressions keys;
    for (std::size_t i = 0; i < key_types.size(); ++i) {
        keys.push_back(bind(*call.arguments[2 + i], &key_types[i]));
    }
    return lookup.find(std::move(keys), call.name == "joinGetOrNull");
}

}  // namespace howdah::binder
