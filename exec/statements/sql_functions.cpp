// CREATE FUNCTION and DROP FUNCTION.
#include <algorithm>

#include "exec/aggregates/window.h"
#include "exec/binder/calls/dictionary_calls.h"
#include "exec/binder/calls/server_functions.h"
#include "exec/binder/calls/session_functions.h"
#include "exec/functions/registry.h"
#include "exec/statements/statements.h"

namespace howdah {
namespace {

bool calls(const ast::Expression& expression, const std::string& function) {
    return ast::as_call(expression, function) != nullptr ||
           std::ranges::any_of(ast::children(expression), [&](const auto& child) { return calls(*child, function); });
}

void refuse_built_in(const ast::Name& name) {
    const std::string lower = ast::lower_case(name.text);
    if (lower == "cast" || lower == "arrayjoin" || function_registry().find(name.text) != nullptr ||
        is_aggregate_function(name.text) || is_window_function(name.text) || binder::is_session_function(name.text) ||
        binder::is_server_function(name.text) || binder::is_dictionary_function(name.text)) {
        throw Error(SqlState::duplicate_object, "function {} is built in", name.text).at(name.offset);
    }
}

void check_definition(const ast::CreateFunction& create) {
    const ast::Names& parameters = create.lambda->as<ast::Lambda>()->parameters;
    for (const ast::Name& parameter : parameters) {
        if (std::ranges::count(parameters, parameter.text, &ast::Name::text) > 1) {
            throw Error(SqlState::invalid_object_definition, "parameter \"{}\" is named twice", parameter.text)
                .at(parameter.offset);
        }
    }
    if (calls(*create.lambda, create.name.text)) {
        throw Error(SqlState::invalid_recursion, "function {} cannot call itself", create.name.text)
            .at(create.name.offset);
    }
}

}  // namespace

Outcome run(const ast::CreateFunction& create, StatementContext& context) {
    refuse_built_in(create.name);
    check_definition(create);
    if (!context.query.parameters.empty()) {
        throw Error(SqlState::feature_not_supported, "a function cannot be defined with query parameters");
    }
    const bool exists = context.transaction.lock_function(create.name.text) != nullptr;
    if (!exists || create.or_replace) {
        context.transaction.put_function(create.name.text, create.lambda);
    } else if (!create.if_not_exists) {
        throw Error(SqlState::duplicate_object, "function {} already exists", create.name.text).at(create.name.offset);
    }
    return {.tag = "CREATE FUNCTION"};
}

Outcome run(const ast::DropFunction& drop, StatementContext& context) {
    if (const SqlFunctionPtr function = context.transaction.lock_function(drop.name.text)) {
        context.transaction.drop_function(*function);
        return {.tag = "DROP FUNCTION"};
    }
    refuse_built_in(drop.name);
    if (!drop.if_exists) {
        throw Error(SqlState::undefined_function, "function {} does not exist", drop.name.text).at(drop.name.offset);
    }
    context.notice_missing("function", drop.name);
    return {.tag = "DROP FUNCTION"};
}

}  // namespace howdah
