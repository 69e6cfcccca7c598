// ExpressionBinder's subqueries, and the names by which they reach the query around them.
#include <algorithm>

#include "exec/binder/conversions.h"
#include "exec/binder/expression_binder.h"
#include "exec/binder/query.h"
#include "exec/planner/volatility.h"
#include "sql/printer.h"

namespace howdah::binder {

namespace {

bool same_but_for_subqueries(const ExpressionPointer& left, const ExpressionPointer& right) {
    const bool are_subqueries = left->subquery && left->kind == right->kind && left->type == right->type;
    return left == right || ((are_subqueries || same_operation(*left, *right)) &&
                             std::ranges::equal(left->arguments, right->arguments, same_but_for_subqueries));
}

/// Adds the names that stand in `expression`. False if it holds anything else that could read a column.
bool collect_names(const ast::Expression& expression, std::vector<const ast::Names*>& names) {
    if (const auto* identifier = expression.as<ast::Identifier>()) {
        names.push_back(&identifier->parts);
    }
    return !expression.as<ast::Star>() && !expression.as<ast::Subquery>() && !expression.as<ast::Lambda>() &&
           std::ranges::all_of(ast::children(expression),
                               [&](const ast::ExpressionPtr& child) { return collect_names(*child, names); });
}

}  // namespace

ExpressionPointer Correlation::parameter_for(const ExpressionPointer& value, Binding& binding) {
    if (value->is_constant()) {
        return value;
    }
    const auto known = std::ranges::find_if(values, [&](const auto& other) { return same_expression(*other, *value); });
    if (known != values.end()) {
        return parameters[known - values.begin()];
    }
    values.push_back(value);
    return parameters.emplace_back(binding.new_outer_column(value->type, describe(*value)));
}

ExpressionPointer make_subquery(Expression::Kind kind, Type type, CorrelatedQuery subquery, Expressions arguments) {
    std::ranges::move(subquery.correlation.values, std::back_inserter(arguments));
    return std::make_shared<const Expression>(
        Expression{.kind = kind,
                   .type = std::move(type),
                   .arguments = std::move(arguments),
                   .subquery = std::make_shared<const Subquery>(
                       Subquery{std::move(subquery.query), ids_of(subquery.correlation.parameters)})});
}

ExpressionPointer make_array_subquery(CorrelatedQuery subquery) {
    if (subquery.query.results.size() != 1) {
        throw Error(SqlState::syntax_error, "subquery must return only one column");
    }
    Type type = Type::array(subquery.query.results[0]->type);
    return make_subquery(Expression::Kind::array_subquery, std::move(type), std::move(subquery));
}

ExpressionPointer ExpressionBinder::bind_outer_name(const ast::Names& parts) {
    for (const Environment* level = &environment_; level && !level->hides_outer_columns; level = level->outer) {
        if (Correlation* correlation = level->correlation) {
            const ExpressionPointer value = correlation->outer->find_name(parts, nullptr);
            return value ? correlation->parameter_for(correlation->outer->as_key(value), environment_.binding)
                         : nullptr;
        }
    }
    return nullptr;
}

ExpressionPointer ExpressionBinder::bind_outer_aggregate(const ast::Call& call) {
    const Environment* level = &environment_;
    while (level && !level->hides_outer_columns && !level->correlation) {
        level = level->outer;
    }
    std::vector<const ast::Names*> names;
    if (!level || level->hides_outer_columns || !collect_names(*ast::make_expression(call, 0), names)) {
        return nullptr;
    }
    ExpressionBinder& outer = *level->correlation->outer;
    const auto is_own = [&](const ast::Names* name) {
        return find_lambda_parameter(name->front()) || scope_.has_table({name->data(), 1}) || resolve(*name).column;
    };
    const auto is_outer = [&](const ast::Names* name) { return outer.resolve(*name).column != nullptr; };
    if (std::ranges::any_of(names, is_own) || std::ranges::none_of(names, is_outer)) {
        return nullptr;
    }
    return level->correlation->parameter_for(outer.bind_aggregate_call(call), environment_.binding);
}

ExpressionPointer ExpressionBinder::sharing_subquery(const ast::Expression& subquery, ExpressionPointer value) {
    if (!lambda_parameters_.empty()) {
        return value;  // The same text may read another constant each time.
    }
    const auto* nested = subquery.as<ast::Subquery>();
    std::string text = nested ? to_sql(*nested->query) : to_sql(subquery);
    for (auto [entry, end] = subqueries_.equal_range(text); entry != end; ++entry) {
        const auto& [written, known] = entry->second;
        if (same_but_for_subqueries(known, value) && (written == &subquery || !is_volatile(*value))) {
            return known;
        }
    }
    subqueries_.emplace(std::move(text), std::pair(&subquery, value));
    return value;
}

CorrelatedQuery ExpressionBinder::bind_subquery(const ast::Query& query) {
    return bind_subquery(query, environment_.settings);
}

CorrelatedQuery ExpressionBinder::bind_subquery(const ast::Query& query, const Settings& settings) {
    Correlation correlation{.outer = this};
    const Environment inner{.binding = environment_.binding,
                            .settings = settings,
                            .database = environment_.database,
                            .outer = &environment_,
                            .correlation = &correlation};
    BoundQuery bound = bind_nested_query(query, inner);
    return {std::move(bound), std::move(correlation)};
}

ExpressionPointer ExpressionBinder::bind_scalar_subquery(const ast::Query& query) {
    CorrelatedQuery subquery = bind_subquery(query);
    if (!subquery.correlation.values.empty() && !environment_.settings.aggregate_functions_null_for_empty) {
        // In both dialects, `sum` is NULL for an outer row that has no rows. Only binding shows that there is one.
        Settings settings = environment_.settings;
        settings.aggregate_functions_null_for_empty = true;
        subquery = bind_subquery(query, settings);
    }
    BoundQuery& bound = subquery.query;
    if (bound.results.size() > 1) {
        bound.results = {call("tuple", bound.results)};
        bound.names.resize(1);
    }
    // ClickHouse has no Nullable arrays or maps, so no row gives an empty one.
    const Type& found = bound.results[0]->type;
    const Type type = found.physical() == Physical::array && !settings().postgres_manners ? found : found.nullable();
    return make_subquery(Expression::Kind::scalar_subquery, type, std::move(subquery));
}

}  // namespace howdah::binder
