#include "exec/binder/from/stored_functions.h"

#include <algorithm>

#include "catalog/transaction.h"
#include "exec/binder/constants.h"
#include "exec/binder/expression_binder.h"
#include "exec/binder/from/join_tables.h"
#include "exec/engines/merge.h"

namespace howdah::binder {

namespace {

/// Nothing stands for NULL.
std::optional<std::string> constant_text(const ast::Expression& argument, ExpressionBinder& binder,
                                         const Environment& environment) {
    const ExpressionPointer text =
        evaluate_constant(make_call("toString", {binder.bind(argument)}, environment.settings), "a table function",
                          environment.context());
    if (!text) {
        throw Error(SqlState::feature_not_supported, "this argument must be known when the statement is prepared")
            .at(argument.offset);
    }
    return text->constant.is_null(0) ? std::nullopt
                                     : std::optional<std::string>(text->constant.value_at(0).as_string());
}

/// `merge([database,] 'regexp')` is a Merge table with all the columns of its members.
Relation bind_merge(const ast::TableFunction& function, ExpressionBinder& binder, const Environment& environment) {
    const QueryContext& context = environment.context();
    if (function.arguments.empty() || function.arguments.size() > 2 || context.transaction == nullptr) {
        throw Error(SqlState::undefined_function, "merge takes a regular expression, and perhaps a database before it");
    }
    const auto as_literal = [&](const ast::ExpressionPtr& argument) {
        if (argument->as<ast::Identifier>() != nullptr || is_database_pattern(*argument)) {
            return argument;
        }
        return ast::make_literal(ast::LiteralKind::string, constant_text(*argument, binder, environment).value_or(""),
                                 argument->offset);
    };
    const ast::Storage storage{
        .engine = function.name,
        .engine_arguments = {function.arguments.size() == 2 ? as_literal(function.arguments[0])
                                                            : ast::make_literal(ast::LiteralKind::string, ""),
                             as_literal(function.arguments.back())}};
    const Snapshot snapshot = context.transaction->snapshot();
    const ast::Name current{environment.database.empty() ? context.database : std::string(environment.database), true};
    return scan_table(open_merged_tables(storage, snapshot, *snapshot.database(current)), environment);
}

/// The name, if the argument is `name = value`.
const ast::Name* parameter_name(const ast::ExpressionPtr& argument) {
    const ast::Call* call = ast::as_call(*argument, "equals");
    const auto* name = call != nullptr && call->is_operator ? call->arguments[0]->as<ast::Identifier>() : nullptr;
    return name != nullptr && name->parts.size() == 1 ? name->parts.data() : nullptr;
}

/// As a query parameter's setting has it.
std::string escaped(const std::optional<std::string>& value) {
    std::string text = value ? "" : "\\N";
    for (const char byte : value.value_or("")) {
        text.append(byte == '\\' ? 2 : 1, byte);
    }
    return text;
}

Relation bind_view_with(const ast::TableFunction& function, ExpressionBinder& binder, const Environment& environment) {
    Settings settings = environment.settings;
    for (const ast::ExpressionPtr& argument : function.arguments) {
        settings.others["param_" + parameter_name(argument)->text] =
            escaped(constant_text(*argument->as<ast::Call>()->arguments[1], binder, environment));
    }
    const ast::TableName name = function.name.text.find('.') == std::string::npos
                                    ? ast::TableName{.table = function.name}
                                    : table_in_string(function.name.text, function.name.offset);
    if (open_table(name, environment)->view_query.empty()) {
        throw Error(SqlState::wrong_object_type, "\"{}\" is not a view, and takes no parameters", function.name.text);
    }
    const Environment inside{.binding = environment.binding, .settings = settings, .database = environment.database};
    return bind_table({.source = name, .offset = function.name.offset}, inside, Aliases(inside));
}

}  // namespace

bool is_stored_function(const ast::TableFunction& function) {
    return ast::lower_case(function.name.text) == "merge" ||
           (!function.arguments.empty() && std::ranges::all_of(function.arguments, parameter_name));
}

std::optional<Relation> bind_stored_function(const ast::TableFunction& function, const Environment& environment,
                                             const Aliases& aliases) {
    if (!is_stored_function(function)) {
        return std::nullopt;
    }
    const Scope no_columns;
    ExpressionBinder binder(environment, no_columns, aliases);
    if (ast::lower_case(function.name.text) == "merge") {
        Relation relation = bind_merge(function, binder, environment);
        for (ScopeColumn& column : relation.columns) {
            column.table = function.name.text;
        }
        return relation;
    }
    return bind_view_with(function, binder, environment);
}

}  // namespace howdah::binder
