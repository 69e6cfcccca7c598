#include "exec/binder/binder.h"

#include "exec/binder/expression_binder.h"
#include "exec/binder/query.h"

namespace howdah {

namespace {

/// Calls `action` with a binder over `columns`, whose ids are their positions.
template <typename Action>
ExpressionPointer over_columns(const ast::Expression& expression, const Schema& columns, QueryContext& context,
                               Action action) {
    std::vector<binder::ScopeColumn> named;
    named.reserve(columns.size());
    for (const NamedType& column : columns) {
        named.push_back({.name = column.name, .value = make_column(named.size(), column.type, column.name)});
    }
    const binder::Scope scope(std::move(named));
    binder::Binding binding(context, columns.size());
    const binder::Environment environment{.binding = binding, .settings = context.settings};
    binder::Aliases aliases(environment);
    aliases.collect(expression);
    binder::ExpressionBinder expressions(environment, scope, aliases);
    return action(expressions);
}

}  // namespace

BoundQuery bind_query(const ast::Query& query, QueryContext& context, std::span<const Type> expected) {
    apply_settings(query.settings, context.settings);
    binder::Binding binding(context);
    return binder::bind_terms(query, {.binding = binding, .settings = context.settings},
                              {.expected = expected, .is_outermost = true});
}

ExpressionPointer bind_expression(const ast::Expression& expression, const Schema& columns, QueryContext& context,
                                  const Type* expected) {
    return over_columns(expression, columns, context, [&](auto& binder) { return binder.bind(expression, expected); });
}

ExpressionPointer bind_condition(const ast::Expression& expression, const Schema& columns, QueryContext& context) {
    return over_columns(expression, columns, context,
                        [&](auto& binder) { return binder.bind_row_condition(expression, "WHERE"); });
}

void apply_settings(const ast::Settings& assignments, Settings& settings, const Settings& defaults) {
    for (const ast::Setting& assignment : assignments) {
        const std::string& name = assignment.name.text;
        binder::pointing_at(assignment.name.offset,
                            [&] { settings.set(name, assignment.value ? *assignment.value : defaults.show(name)); });
    }
}

}  // namespace howdah
