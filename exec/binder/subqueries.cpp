// ExpressionBinder's subqueries, and the names by which they reach the query around them.
#include <algorithm>

#include "exec/binder/conversions.h"
#include "exec/binder/expression_binder.h"
#include "exec/binder/query.h"

namespace howdah::binder {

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
