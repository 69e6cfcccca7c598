#include "exec/binder/constants.h"

#include <algorithm>

#include "core/escaping.h"
#include "exec/binder/binder.h"
#include "exec/binder/parameters.h"
#include "exec/operators/evaluator.h"
#include "exec/planner/planner.h"
#include "sql/parser.h"

namespace howdah::binder {

static const std::string& text_of(const ast::Expression& argument) {
    if (const auto* literal = argument.as<ast::Literal>()) {
        return literal->text;
    }
    throw Error(SqlState::syntax_error, "a query parameter is written {{name:Type}}");
}

static const std::string& value_of(const ast::Call& parameter, const Settings& settings) {
    if (parameter.arguments.size() > 2) {
        return text_of(*parameter.arguments[2]);
    }
    const std::string& name = text_of(*parameter.arguments[0]);
    const auto found = settings.others.find("param_" + name);
    if (found == settings.others.end()) {
        throw Error(SqlState::undefined_parameter, "query parameter \"{}\" is not set", name)
            .with_hint("Run SET param_{0} = ..., or add param_{0} to the URL.", name);
    }
    return found->second;
}

ExpressionPointer evaluate_constant(const ExpressionPointer& value, std::string_view clause, QueryContext& context) {
    if (!std::ranges::all_of(columns_of(*value), is_unknown_parameter)) {
        throw Error(SqlState::invalid_column_reference, "argument of {} must be a constant", clause);
    }
    if (value->is_constant()) {
        return value;
    }
    return context.describe_only
               ? nullptr
               : make_constant(Evaluator({resolve_subqueries(value, context)}).evaluate({.rows = 1}).columns[0]);
}

ExpressionPointer with_subqueries_run(const ExpressionPointer& value, QueryContext& context) {
    const bool has_subquery = any_part(*value, [](const Expression& part) { return part.subquery != nullptr; });
    return has_subquery && !context.describe_only && columns_of(*value).empty() ? resolve_subqueries(value, context)
                                                                                : value;
}

ExpressionPointer bind_query_parameter(const ast::Call& call, const Environment& environment) {
    if (call.arguments.size() < 2) {
        throw Error(SqlState::syntax_error, "a query parameter is written {{name:Type}}");
    }
    const Type type = bind_type(parse_type_name(text_of(*call.arguments[1])));
    const std::string& escaped = value_of(call, environment.settings);
    if (type.is_nullable() && (escaped == "\\N" || (escaped == "NULL" && !type.is_string()))) {
        return make_constant(type, Value());
    }
    std::string text;
    if (type.is_nested()) {
        text = escaped;  // Its strings are quoted, and are unescaped as it is read.
    } else {
        append_without_backslashes(text, escaped);
    }
    return make_cast(make_constant(TypeId::string, Value::string(std::move(text))), type, CastMode::assign,
                     environment.settings);
}

}  // namespace howdah::binder
