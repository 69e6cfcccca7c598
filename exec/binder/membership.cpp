// ExpressionBinder's IN: with a subquery, a table, a list or an array.
#include <algorithm>

#include "core/vector_builder.h"
#include "exec/binder/constants.h"
#include "exec/binder/conversions.h"
#include "exec/binder/expression_binder.h"
#include "exec/binder/parameters.h"
#include "exec/binder/postgres_calls.h"
#include "exec/binder/query.h"
#include "exec/binder/remote_tables.h"
#include "exec/binder/set_functions.h"
#include "exec/functions/comparison_key.h"
#include "exec/operators/evaluator.h"

namespace howdah::binder {

namespace {

bool is_null_constant(const ExpressionPointer& expression) {
    return expression->is_constant() && expression->constant.is_null(0);
}

/// Whether `set` is an array of values like `member`, and not such a value itself.
bool lists_members(const Type& set, const Type& member) {
    return set.id() == TypeId::array &&
           (member.id() != TypeId::array || lists_members(set.element(), member.element()));
}

/// The elements of a constant array, or of a tuple that lists members and is not one itself.
Expressions members_within(const ExpressionPointer& set, const Type& member, const Settings& settings) {
    if (set->is_constant() && lists_members(set->type, member)) {
        const Slice slice = set->constant.values<Slice>()[0];
        Expressions elements;
        for (std::uint32_t i = 0; i < slice.size; ++i) {
            elements.push_back(make_constant(set->constant.elements().repeat(slice.begin + i, 1)));
        }
        return elements;
    }
    return fields_of(set, settings);
}

void check_width(std::size_t values, std::size_t members) {
    if (values != members) {
        throw Error(SqlState::syntax_error, "IN has {} column{} on its left and {} on its right", values,
                    values == 1 ? "" : "s", members);
    }
}

/// Constant members whose types are the same, column by column.
using MemberGroup = std::vector<VectorBuilder>;

std::vector<MemberGroup> group_by_types(const std::vector<Expressions>& members) {
    std::vector<MemberGroup> groups;
    for (const Expressions& member : members) {
        auto group = std::ranges::find_if(groups, [&](const MemberGroup& candidate) {
            return std::ranges::equal(candidate, member, {}, &VectorBuilder::type,
                                      [](const ExpressionPointer& field) { return field->type.bare(); });
        });
        if (group == groups.end()) {
            group = groups.emplace(groups.end());
            for (const ExpressionPointer& field : member) {
                group->emplace_back(field->type.bare());
            }
        }
        for (std::size_t i = 0; i < member.size(); ++i) {
            (*group)[i].append_row(member[i]->constant, 0);
        }
    }
    return groups;
}

/// The members of a group in the types of `values`, without those that no value can equal, as 300 for a UInt8.
Chunk convert_members(MemberGroup& group, const Expressions& values, const Settings& settings) {
    Chunk written{.rows = group[0].size()};
    Expressions converted;
    Expressions unchanged = {make_constant(TypeId::uint8, Value::integer(1))};
    for (ColumnId i = 0; i < values.size(); ++i) {
        written.columns.push_back(group[i].finish());
        const ExpressionPointer member = make_column(i, written.columns[i].type(), "");
        // A string is read as the type, so that only text which is no such value fails.
        const bool is_read = member->type.is_string() && !values[i]->type.is_string();
        converted.push_back(
            make_cast(member, values[i]->type.bare(), is_read ? CastMode::assign : CastMode::convert, settings));
        if (!is_read) {
            unchanged.push_back(make_call("equals", {member, converted.back()}, settings));
        }
    }
    unchanged.push_back(unchanged[0]);
    const Vector keep = Evaluator({make_call("and", unchanged, settings)}).evaluate(written).columns[0];
    return Evaluator(converted).evaluate(written).take(true_rows(keep));
}

/// Null unless all members are constants that convert.
ExpressionPointer in_constants(const Expressions& values, const std::vector<Expressions>& members,
                               const Settings& settings) {
    const auto is_constant = [](const Expressions& member) {
        return std::ranges::all_of(member, &Expression::is_constant);
    };
    if (!std::ranges::all_of(members, is_constant)) {
        return nullptr;
    }
    std::vector<Chunk> converted(1);
    for (const ExpressionPointer& value : values) {
        converted[0].columns.push_back(VectorBuilder(value->type.bare()).finish());
    }
    try {
        for (MemberGroup& group : group_by_types(members)) {
            converted.push_back(convert_members(group, values, settings));
        }
    } catch (const Error&) {
        return nullptr;  // Comparing one by one gives the answer, or an error that names the cause.
    }
    Expressions keys(values.size());
    std::vector<Vector> columns = concatenate(converted).columns;
    std::ranges::transform(values, keys.begin(), comparable);
    std::ranges::transform(columns, columns.begin(), equality_key);
    return make_in_set(std::move(keys), std::move(columns));
}

ExpressionPointer connect(std::string_view connective, Expressions conditions, const Settings& settings) {
    return conditions.size() == 1 ? conditions[0] : make_call(connective, std::move(conditions), settings);
}

/// `(a = m1 AND b = m2) OR ...`, in which a NULL member matches nothing.
ExpressionPointer in_comparisons(const Expressions& values, const std::vector<Expressions>& members,
                                 const Environment& environment) {
    const Settings& settings = environment.settings;
    Expressions alternatives;
    for (const Expressions& member : members) {
        Expressions conditions;
        for (std::size_t i = 0; i < values.size(); ++i) {
            conditions.push_back(
                make_user_call("equals", {environment.binding.repeat(values[i]), member[i]}, environment));
            if (member[i]->type.is_nullable()) {
                conditions.push_back(make_call("isNotNull", {environment.binding.repeat(member[i])}, settings));
            }
        }
        alternatives.push_back(connect("and", std::move(conditions), settings));
    }
    ExpressionPointer any = connect("or", std::move(alternatives), settings);
    // Only a single value that is NULL gives NULL.
    return values.size() > 1 && any->type.is_nullable() ? make_cast(any, predicate_type(), CastMode::assign, settings)
                                                        : any;
}

/// To PostgreSQL, what equals no member is not known to be absent if one of them is NULL.
ExpressionPointer unknown_if(const ExpressionPointer& has_null, const ExpressionPointer& is_member,
                             const Settings& settings) {
    const ExpressionPointer unknown = make_constant(predicate_type().nullable(), Value());
    return make_call("or", {is_member, make_call("and", {has_null, unknown}, settings)}, settings);
}

bool may_be_unknown(const Expressions& values, const std::vector<Expressions>& members) {
    const auto has_nullable = [](const Expressions& row) {
        return std::ranges::any_of(types_of(row), &Type::is_nullable);
    };
    return has_nullable(values) || std::ranges::any_of(members, has_nullable);
}

/// `(a = m1 AND b = m2) OR ...`, which is NULL where only a NULL keeps it from being true.
ExpressionPointer in_rows(const Expressions& values, const std::vector<Expressions>& members,
                          const Environment& environment) {
    Expressions alternatives(members.size());
    std::ranges::transform(members, alternatives.begin(), [&](const Expressions& member) {
        check_width(values.size(), member.size());
        Expressions equalities(values.size());
        std::ranges::transform(values, member, equalities.begin(), [&](const auto& value, const auto& field) {
            return make_user_call("equals", {environment.binding.repeat(value), field}, environment);
        });
        return connect("and", std::move(equalities), environment.settings);
    });
    return connect("or", std::move(alternatives), environment.settings);
}

/// Whether `values` are among `members`, with NULL members as PostgreSQL has them or else ignored.
ExpressionPointer in_list(const Expressions& values, std::vector<Expressions> members, bool postgres_nulls,
                          const Environment& environment) {
    const Settings& settings = environment.settings;
    if (postgres_nulls && members.empty()) {
        return make_constant(predicate_type(), Value::integer(0));
    }
    if (postgres_nulls && values.size() > 1 && may_be_unknown(values, members)) {
        return in_rows(values, members, environment);
    }
    Expressions nulls;
    for (const Expressions& member : members) {
        if (postgres_nulls && values.size() == 1 && member[0]->type.is_nullable()) {
            nulls.push_back(make_call("isNull", {member[0]}, settings));
        }
    }
    std::erase_if(members, [](const Expressions& member) { return std::ranges::any_of(member, is_null_constant); });
    std::erase_if(nulls,
                  [](const auto& test) { return test->is_constant() && test->constant.value_at(0).as_integer() == 0; });
    for (const Expressions& member : members) {
        check_width(values.size(), member.size());
    }
    if (values.size() == 1 && values[0]->type.id() == TypeId::nothing) {
        return make_constant(predicate_type().nullable(), Value());
    }
    ExpressionPointer is_member = in_constants(values, members, settings);
    is_member = is_member ? is_member : in_comparisons(values, members, environment);
    return nulls.empty() ? is_member : unknown_if(connect("or", std::move(nulls), settings), is_member, settings);
}

/// `value = ANY (array)`, for an array that differs from row to row.
ExpressionPointer in_array(const ExpressionPointer& value, const ExpressionPointer& array,
                           const Environment& environment) {
    const Settings& settings = environment.settings;
    const ExpressionPointer elements = empty_if_null(array, settings);
    ExpressionPointer has = make_user_call("has", {elements, value}, environment);
    if (!value->type.is_nullable() && !array->type.is_nullable()) {
        return has;
    }
    const ExpressionPointer is_null = make_call("or",
                                                {make_call("isNull", {environment.binding.repeat(value)}, settings),
                                                 make_call("isNull", {environment.binding.repeat(array)}, settings)},
                                                settings);
    return unknown_if(is_null, make_call("and", {make_call("not", {is_null}, settings), has}, settings), settings);
}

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

ExpressionPointer in_subquery(const ExpressionPointer& value, CorrelatedQuery subquery, bool matches_nulls,
                              const Settings& settings) {
    BoundQuery& query = subquery.query;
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
    return make_subquery(Expression::Kind::in_subquery, type, std::move(subquery), std::move(values));
}

/// Makes a subquery give one tuple: its least and greatest values, whether it has a NULL, and whether it has a row.
ExpressionPointer summary_of(CorrelatedQuery subquery, const Environment& environment) {
    const Settings& settings = environment.settings;
    BoundQuery& query = subquery.query;
    check_width(1, query.results.size());
    const ExpressionPointer value = as_nullable(query.results[0], settings);
    MadeColumns made(environment.binding);
    const auto aggregate = [&](const char* name, const ExpressionPointer& argument) {
        const AggregatePointer function = bind_aggregate(name, {&argument->type, 1}, {}, false, {});
        return made.aggregate(function, {make_cast(argument, function->parameters[0], CastMode::convert, settings)},
                              name);
    };
    const ExpressionPointer is_null = make_call("isNull", {value}, settings);
    query.results = {make_call(
        "tuple",
        {aggregate("min", value), aggregate("max", value), aggregate("sum", is_null), aggregate("count", is_null)},
        settings)};
    add_node(query.plan, AggregateNode{.calls = made.aggregates()});
    const Type type = query.results[0]->type;
    return make_subquery(Expression::Kind::scalar_subquery, type, std::move(subquery));
}

/// `value < ANY (query)` and its like, which the query's least and greatest values decide.
ExpressionPointer compare_with_rows(const ExpressionPointer& value, const std::string& function, bool all,
                                    CorrelatedQuery subquery, const Environment& environment) {
    const Settings& settings = environment.settings;
    if (!function.starts_with("less") && !function.starts_with("greater") && function != "equals" &&
        function != "notEquals") {
        throw Error(SqlState::feature_not_supported,
                    "ANY and ALL over a subquery are supported only with =, <>, <, <=, > and >=");
    }
    const Expressions parts = fields_of(summary_of(std::move(subquery), environment), settings);
    const auto is_positive = [&](const ExpressionPointer& count) {
        return make_call("greater", {count, make_count(0)}, settings);
    };
    // ALL holds unless it fails for any.
    const auto decides = [&](const ExpressionPointer& bound) {
        const ExpressionPointer holds =
            make_user_call(function, {environment.binding.repeat(value), bound}, environment);
        return all ? make_call("not", {holds}, settings) : holds;
    };
    ExpressionPointer any = make_call("or", {decides(parts[0]), decides(parts[1])}, settings);
    any = means_postgres(settings) ? unknown_if(is_positive(parts[2]), any, settings) : any;
    any = make_call("and", {is_positive(parts[3]), any}, settings);
    return all ? make_call("not", {any}, settings) : any;
}

/// Whether what is written for a member of this type depends on it. A number keeps its digits beside a Decimal.
bool takes_member_type(const ast::Expression& member, const Type& type) {
    return member.as<ast::Parameter>() || (member.as<ast::Literal>() && type.id() == TypeId::decimal);
}

bool holds_decimal(const Type& type) {
    return type.id() == TypeId::tuple ? std::ranges::any_of(type.fields(), holds_decimal)
                                      : type.id() == TypeId::decimal;
}

/// The same for an array of members.
bool takes_members_type(const ast::Expression& array, const Type& member) {
    return ast::as_call(array, "array") != nullptr && holds_decimal(member);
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
        return in_subquery(bind(left, left.as<ast::Parameter>() ? &member : nullptr), std::move(query), matches_nulls,
                           settings());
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

ExpressionPointer ExpressionBinder::compare_with_elements(const ast::Call& call, const ExpressionPointer& array) {
    const bool all = call.name == "allOf";
    const ast::Name element{"_element", true, call.arguments[1]->offset};
    ast::ExpressionPtr test = ast::make_operator(call.arguments[2]->as<ast::Literal>()->text,
                                                 {call.arguments[0], ast::make_identifier(element)}, element.offset);
    // ALL holds unless it fails for any.
    test = all ? ast::make_operator("not", {test}, element.offset) : test;
    const ExpressionPointer tests = apply_lambda({{element}, test}, {empty_if_null(array, settings())}, nullptr);
    const auto any_is = [&](const Value& outcome) {
        return make_call(
            "has",
            {environment_.binding.repeat(tests), make_constant(predicate_type().nullable(outcome.is_null()), outcome)},
            settings());
    };
    const ExpressionPointer has_null = make_call(
        "or", {make_call("isNull", {environment_.binding.repeat(array)}, settings()), any_is(Value())}, settings());
    const ExpressionPointer any = unknown_if(has_null, any_is(Value::integer(1)), settings());
    return all ? make_call("not", {any}, settings()) : any;
}

ExpressionPointer ExpressionBinder::bind_quantified(const ast::Call& call) {
    const bool all = call.name == "allOf";
    const std::string& function = call.arguments[2]->as<ast::Literal>()->text;
    const ast::Expression& left = *call.arguments[0];
    const ast::Expression& right = *call.arguments[1];
    const bool is_membership = function == (all ? "notEquals" : "equals");
    const auto conclude = [&](const ExpressionPointer& is_member) {
        return all ? this->call("not", {is_member}) : is_member;
    };
    if (right.as<ast::Subquery>() && is_membership) {
        return conclude(bind_in(left, right));
    }

    if (const auto* subquery = right.as<ast::Subquery>()) {
        return compare_with_rows(bind(left), function, all, bind_subquery(*subquery->query), environment_);
    }

    const bool left_is_untyped = is_untyped_parameter(left, environment_.context());
    ExpressionPointer value = left_is_untyped ? nullptr : bind(left);
    const Type expected = Type::array(value ? type_to_compare_with(*value) : TypeId::string);
    const bool is_typed = right.as<ast::Parameter>() || takes_members_type(right, expected.element());
    ExpressionPointer array = bind(right, is_typed ? &expected : nullptr);
    if (array->type.is_string() || array->type.id() == TypeId::nothing) {
        array = make_cast(array, Type::array(expected.element().nullable()), CastMode::convert, settings());
    }
    if (array->type.id() != TypeId::array) {
        throw Error(SqlState::feature_not_supported, "ANY and ALL take an array or a subquery");
    }
    value = value ? value : bind(left, &array->type.element());

    if (is_null_constant(array) || (array->is_column() && is_unknown_parameter(array->column))) {
        return make_constant(predicate_type().nullable(), Value());
    }
    const bool can_be_unknown = value->type.is_nullable() || array->type.element().is_nullable();
    if (!array->is_constant() && is_membership && !has_comparison_key(value->type) &&
        !(can_be_unknown && means_postgres(settings()))) {
        return conclude(in_array(value, array, environment_));
    }
    if (!array->is_constant() && !array->is_call("array")) {
        return compare_with_elements(call, array);
    }
    const Expressions elements =
        array->is_constant() ? members_within(array, value->type, settings()) : array->arguments;
    if (is_membership) {
        std::vector<Expressions> members(elements.size());
        std::ranges::transform(elements, members.begin(), [](const auto& element) { return Expressions{element}; });
        return conclude(in_list({value}, std::move(members), true, environment_));
    }
    const Comparison comparison = regex_operator(function).value_or(Comparison{function});
    Expressions tests = {make_constant(predicate_type(), Value::integer(all ? 1 : 0))};
    for (const ExpressionPointer& element : elements) {
        const ExpressionPointer test = this->call(comparison.function, {environment_.binding.repeat(value), element});
        tests.push_back(comparison.negated ? this->call("not", {test}) : test);
    }
    return connect(all ? "and" : "or", std::move(tests), settings());
}

}  // namespace howdah::binder
