#include "exec/binder/binder.h"

#include <algorithm>

#include "exec/binder/expression_binder.h"
#include "exec/binder/literals.h"
#include "exec/binder/query.h"
#include "sql/printer.h"

namespace howdah {

namespace {

/// Calls `action` with a binder over `columns`, whose ids are their positions.
template <typename Action>
ExpressionPointer over_columns(const ast::Expression& expression, const Schema& columns, QueryContext& context,
                               const ast::TableName* table, Action action) {
    std::vector<binder::ScopeColumn> named;
    named.reserve(columns.size());
    for (const NamedType& column : columns) {
        named.push_back({.name = column.name, .value = make_column(named.size(), column.type, column.name)});
        if (table != nullptr) {
            named.back().database = table->database ? table->database->text : context.database;
            named.back().table = table->table.text;
        }
    }
    const binder::Scope scope(std::move(named));
    binder::Binding binding(context, columns.size());
    const binder::Environment environment{.binding = binding, .settings = context.settings};
    binder::Aliases aliases(environment);
    aliases.collect(expression);
    binder::ExpressionBinder expressions(environment, scope, aliases);
    return action(expressions);
}

bool fits_int32(const Expression& value) {
    if (!value.type.is_integer()) {
        return false;
    }
    return value.is_constant() ? range_of(Physical::i32)->contains(value.constant.value_at(0).as_integer())
                               : width_of(value.type.physical()) < sizeof(std::int32_t);
}

/// `SELECT 1`, with which pools check a connection before each use, needs neither names nor clauses bound.
std::optional<BoundQuery> bind_lone_literal(const ast::Query& query, const Settings& settings) {
    const ast::Select* select = ast::plain_select(query);
    if (select == nullptr || select->from || select->where || select->limit.count || select->columns.size() > 1 ||
        settings.dialect == Dialect::postgres) {
        return std::nullopt;
    }
    const ast::Expression& item = *select->columns[0];
    const auto* literal = item.as<ast::Literal>();
    if (literal == nullptr || literal->kind != ast::LiteralKind::integer) {
        return std::nullopt;
    }
    return BoundQuery{.plan = {NumbersNode()},
                      .results = {binder::bind_literal(*literal, nullptr, false)},
                      .names = {column_name(item)}};
}

}  // namespace

BoundQuery bind_query(const ast::Query& query, QueryContext& context, std::span<const Type> expected) {
    if (auto literal = expected.empty() ? bind_lone_literal(query, context.settings) : std::nullopt) {
        return std::move(*literal);
    }
    apply_settings(query.settings, context.settings);
    binder::Binding binding(context);
    BoundQuery bound =
        binder::bind_whole_query(query, {.binding = binding, .settings = context.settings}, {.expected = expected});
    for (const ExpressionPointer& result : bound.results) {
        bound.origins.push_back(binding.origin_of(*result));
    }
    return bound;
}

void adapt_to_drivers(const ast::Query& query, BoundQuery& bound, const Settings& settings) {
    const bool has_no_table = std::ranges::all_of(query.terms, [](const ast::QueryTerm& term) {
        const auto* select = std::get_if<ast::Select>(&term.body);
        return select && !select->from && select->joins.empty();
    });
    if (!settings.postgres_manners || !has_no_table) {
        return;
    }
    const ast::Expressions& items = std::get<ast::Select>(query.terms[0].body).columns;
    for (std::size_t i = 0; i < items.size() && items.size() == bound.results.size(); ++i) {
        const auto* call = items[i]->as<ast::Call>();
        if (call && call->arguments.empty() && !call->is_operator && items[i]->alias.empty()) {
            bound.names[i] = ast::lower_case(call->name);
        }
        const auto* literal = items[i]->as<ast::Literal>();
        if (literal && literal->kind == ast::LiteralKind::integer && fits_int32(*bound.results[i])) {
            ExpressionPointer& result = bound.results[i];
            result = result->is_constant() ? make_constant(TypeId::int32, result->constant.value_at(0))
                                           : make_cast(result, TypeId::int32, CastMode::convert, settings);
        }
    }
}

ExpressionPointer bind_expression(const ast::Expression& expression, const Schema& columns, QueryContext& context,
                                  const Type* expected, const ast::TableName* table) {
    return over_columns(expression, columns, context, table,
                        [&](auto& binder) { return binder.bind(expression, expected); });
}

ExpressionPointer bind_condition(const ast::Expression& expression, const Schema& columns, QueryContext& context,
                                 const ast::TableName* table) {
    return over_columns(expression, columns, context, table,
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
