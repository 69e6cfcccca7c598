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

/// Adds the names of columns and rows that stand in `expression`. False if it holds anything that could hide one.
bool collect_names(const ast::Expression& expression, std::vector<ast::Names>& names) {
    if (const auto* identifier = expression.as<ast::Identifier>()) {
        names.push_back(identifier->parts);
    } else if (const auto* star = expression.as<ast::Star>(); star && !star->qualifier.empty()) {
        names.push_back(star->qualifier);
    }
    return !expression.as<ast::Subquery>() && !expression.as<ast::Lambda>() &&
           std::ranges::all_of(ast::children(expression),
                               [&](const ast::ExpressionPtr& child) { return collect_names(*child, names); });
}

/// Null unless this is within a subquery that can read the query around it.
Correlation* correlation_of(const Environment& environment) {
    const Environment* level = &environment;
    while (level && !level->hides_outer_columns && !level->correlation) {
        level = level->outer;
    }
    return level && !level->hides_outer_columns ? level->correlation : nullptr;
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
    Correlation* correlation = correlation_of(environment_);
    const ExpressionPointer value = correlation ? correlation->outer->find_name(parts, nullptr) : nullptr;
    return value ? correlation->parameter_for(correlation->outer->as_key(value), environment_.binding) : nullptr;
}

ExpressionPointer ExpressionBinder::bind_outer_aggregate(const ast::Call& call) {
    Correlation* correlation = correlation_of(environment_);
    std::vector<ast::Names> names;
    if (!correlation || !collect_names(*ast::make_expression(call, 0), names)) {
        return nullptr;
    }
    const auto reads_from = [&](const ExpressionBinder& binder) {
        return std::ranges::any_of(names, [&](const ast::Names& name) {
            return binder.find_lambda_parameter(name[0]) || binder.scope_.has_table({name.data(), 1}) ||
                   binder.resolve(name).column;
        });
    };
    const Correlation* level = reads_from(*this) ? nullptr : correlation;
    while (level && !reads_from(*level->outer)) {
        level = correlation_of(level->outer->environment_);
    }
    return level ? correlation->parameter_for(correlation->outer->bind_aggregate_call(call), environment_.binding)
                 : nullptr;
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
