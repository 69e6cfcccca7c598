// ExpressionBinder's IN: with a subquery, a table, a list or an array.
#include <algorithm>

#include "exec/binder/calls/member_lists.h"
#include "exec/binder/calls/postgres_calls.h"
#include "exec/binder/constants.h"
#include "exec/binder/conversions.h"
#include "exec/binder/expression_binder.h"
#include "exec/binder/from/common_tables.h"
#include "exec/binder/from/remote_tables.h"
#include "exec/binder/parameters.h"
#include "exec/binder/query.h"

namespace howdah::binder {

namespace {

/// `row` with NULL as a value like any other: each field becomes whether it is NULL, and itself or a default.
/// `values` are the left side of IN.
Expressions with_nulls_as_values(const Expressions& row, const Expressions& values, const Settings& settings) {
    check_width(values.size(), row.size());
    Expressions split;
    for (std::size_t i = 0; i < row.size(); ++i) {
        split.push_back(make_call("isNull", {row[i]}, settings));
        if (values[i]->type.id() == TypeId::nothing) {
            continue;
        }
        const bool is_null = row[i]->type.id() == TypeId::nothing || is_null_constant(row[i]);
        const ExpressionPointer nothing =
            make_constant(Vector::defaults((is_null ? values[i] : row[i])->type.bare(), 1));
        split.push_back(is_null ? nothing : make_call("ifNull", {row[i], nothing}, settings));
    }
    return split;
}

/// As PostgreSQL has it: a NULL member leaves absence unknown, and no rows are known to lack even a NULL.
ExpressionPointer in_subquery_with_nulls(const ExpressionPointer& value, const CorrelatedQuery& subquery,
                                         const Settings& settings) {
    const bool is_nullable = value->type.is_nullable();
    ExpressionPointer is_member =
        make_subquery(Expression::Kind::in_subquery, predicate_type().nullable(is_nullable), subquery, {value});
    if (subquery.query.results[0]->type.is_nullable()) {
        CorrelatedQuery nulls = subquery;
        add_node(nulls.query.plan, FilterNode{make_call("isNull", nulls.query.results, settings)});
        is_member = unknown_if(make_subquery(Expression::Kind::exists, predicate_type(), std::move(nulls)), is_member,
                               settings);
    }
    return is_nullable
               ? make_call("and", {is_member, make_subquery(Expression::Kind::exists, predicate_type(), subquery)},
                           settings)
               : is_member;
}

/// Null if none of them is Nullable.
ExpressionPointer has_null(const Expressions& row, const Settings& settings) {
    Expressions tests;
    for (const ExpressionPointer& field : row) {
        if (field->type.is_nullable()) {
            tests.push_back(make_call("isNull", {field}, settings));
        }
    }
    return tests.empty() ? nullptr : connect("or", std::move(tests), settings);
}

/// Whether no field tells `values` from some row of the subquery, and a NULL is involved. Null if none can be.
/// Such pairs have no key to join by, so only rows with a NULL are tried against all those of the other side.
ExpressionPointer equals_but_for_nulls(const Expressions& values, CorrelatedQuery subquery,
                                       const Environment& environment) {
    const Settings& settings = environment.settings;
    const Expressions row = subquery.query.results;
    Expressions alike;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const ExpressionPointer value = subquery.correlation.parameter_for(values[i], environment.binding);
        alike.push_back(make_call("ifNull", {make_call("equals", {value, row[i]}, settings), make_count(1)}, settings));
    }
    const auto exists = [&](const Expressions& conditions) {
        CorrelatedQuery rows = subquery;
        add_node(rows.query.plan, FilterNode{connect("and", conditions, settings)});
        return make_subquery(Expression::Kind::exists, predicate_type(), std::move(rows));
    };
    Expressions cases;
    if (const ExpressionPointer value_has_null = has_null(values, settings)) {
        cases.push_back(make_call("and", {value_has_null, exists(alike)}, settings));
    }
    if (const ExpressionPointer row_has_null = has_null(row, settings)) {
        alike.push_back(row_has_null);
        cases.push_back(exists(alike));
    }
    return cases.empty() ? nullptr : connect("or", std::move(cases), settings);
}

ExpressionPointer in_subquery(const ExpressionPointer& value, CorrelatedQuery subquery, bool matches_nulls,
                              const Environment& environment) {
    const Settings& settings = environment.settings;
    BoundQuery& query = subquery.query;
    if (means_postgres(settings)) {  // NULLs take further looks at its rows.
        query = run_once(std::move(query), environment);
    }
    Expressions values = fields_of(value, settings);
    if (query.results.size() == 1 && values.size() > 1) {
        query.results = fields_of(query.results[0], settings);
        query.names.resize(query.results.size());
    }
    if (value->type.id() == TypeId::nothing && !matches_nulls && !means_postgres(settings)) {
        return make_constant(predicate_type().nullable(), Value());
    }
    check_width(values.size(), query.results.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        const Type common = type_for_equality(values[i]->type, query.results[i]->type, "IN");
        values[i] = comparable(cast_keeping_nulls(values[i], common, settings));
        query.results[i] = comparable(cast_keeping_nulls(query.results[i], common, settings));
    }
    if (matches_nulls) {
        query.results = with_nulls_as_values(query.results, values, settings);
        query.names.resize(query.results.size());
        values = with_nulls_as_values(values, values, settings);
    }
    const Type type = predicate_type().nullable(values.size() == 1 && values[0]->type.is_nullable());
    if (means_postgres(settings) && values.size() == 1) {
        return in_subquery_with_nulls(values[0], subquery, settings);
    }
    ExpressionPointer is_member = make_subquery(Expression::Kind::in_subquery, type, subquery, values);
    if (const ExpressionPointer doubt = means_postgres(settings) && !matches_nulls
                                            ? equals_but_for_nulls(values, subquery, environment)
                                            : nullptr) {
        return unknown_if(doubt, is_member, settings);
    }
    return is_member;
}

/// Whether what is written for a member of this type depends on it. A number keeps its digits beside a Decimal.
bool takes_member_type(const ast::Expression& member, const Type& type) {
    return member.as<ast::Parameter>() || (member.as<ast::Literal>() && type.id() == TypeId::decimal);
}

}  // namespace

std::vector<Expressions> ExpressionBinder::bind_members(const Expressions& values, const ast::Expressions& members) {
    std::vector<Type> types;
    for (const ExpressionPointer& value : values) {
        types.push_back(type_to_compare_with(*value));
    }
    std::vector<Expressions> bound;
    for (const ast::ExpressionPtr& member : members) {
        const ast::Expressions fields = values.size() > 1 ? ast::key_elements(member) : ast::Expressions{member};
        Expressions& row = bound.emplace_back();
        for (const ast::ExpressionPtr& field : fields) {
            const bool is_typed = fields.size() == types.size() && takes_member_type(*field, types[row.size()]);
            row.push_back(bind(*field, is_typed ? &types[row.size()] : nullptr));
        }
        if (row.size() == 1 && values.size() > 1) {
            row = fields_of(row[0], settings());
        }
    }
    return bound;
}

ExpressionPointer ExpressionBinder::bind_in(const ast::Expression& left, const ast::Expression& right,
                                            bool matches_nulls, bool is_global) {
    const auto* subquery = right.as<ast::Subquery>();
    const auto table = table_named_by(right);
    if (subquery || (table && !find_name(right.as<ast::Identifier>()->parts, nullptr))) {
        CorrelatedQuery query =
            subquery ? bind_subquery(*subquery->query) : CorrelatedQuery{bind_whole_table(*table, environment_)};
        if (!is_global && query.correlation.values.empty()) {
            pair_with_first_table(scope_.columns(), query.query.plan, environment_);
        }
        const Type member = type_to_compare_with(*query.query.results[0]);
        const ExpressionPointer value = bind(left, left.as<ast::Parameter>() ? &member : nullptr);
        ExpressionPointer is_member = in_subquery(value, std::move(query), matches_nulls, environment_);
        return is_global ? is_member : sharing_subquery(right, std::move(is_member));
    }

    const ast::Call* list = ast::as_call(right, "tuple");
    std::optional<Type> expected;
    if (is_untyped_parameter(left, environment_.context())) {
        expected = type_to_compare_with(*bind(list && !list->arguments.empty() ? *list->arguments[0] : right));
    }
    const ExpressionPointer value = bind(left, expected ? &*expected : nullptr);
    const Expressions values = fields_of(value, settings());

    std::vector<Expressions> members;
    if (const Type member = type_to_compare_with(*value); list || takes_members_type(right, member)) {
        members = bind_members(values, right.as<ast::Call>()->arguments);
    } else {
        const ExpressionPointer set = bind(right, takes_member_type(right, member) ? &member : nullptr);
        if (!set->is_constant() && lists_members(set->type, value->type)) {
            return call("has", {set, value});
        }
        for (const ExpressionPointer& element : members_within(set, value->type, settings())) {
            members.push_back(values.size() > 1 ? fields_of(element, settings()) : Expressions{element});
        }
    }
    // In `(a, b) IN (1, 2)` the list is the one member.
    if (values.size() > 1 && members.size() == values.size() &&
        std::ranges::all_of(members, [](const Expressions& member) { return member.size() == 1; })) {
        Expressions row;
        std::ranges::transform(members, std::back_inserter(row), [](const Expressions& member) { return member[0]; });
        members = {row};
    }
    if (matches_nulls) {
        std::ranges::transform(members, members.begin(),
                               [&](const auto& member) { return with_nulls_as_values(member, values, settings()); });
        return in_list(with_nulls_as_values(values, values, settings()), std::move(members), false, environment_);
    }
    return in_list(values, std::move(members), means_postgres(settings()), environment_);
}

}  // namespace howdah::binder
