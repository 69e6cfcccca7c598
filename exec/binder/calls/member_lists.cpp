#include "exec/binder/calls/member_lists.h"

#include <algorithm>

#include "core/vector_builder.h"
#include "exec/binder/calls/postgres_calls.h"
#include "exec/binder/constants.h"
#include "exec/binder/conversions.h"
#include "exec/binder/parameters.h"
#include "exec/functions/comparison_key.h"
#include "exec/operators/evaluator.h"
#include "exec/rows/row_evaluation.h"

namespace howdah::binder {

namespace {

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

bool holds_decimal(const Type& type) {
    return type.id() == TypeId::tuple ? std::ranges::any_of(type.fields(), holds_decimal)
                                      : type.id() == TypeId::decimal;
}

}  // namespace

bool is_null_constant(const ExpressionPointer& expression) {
    return expression->is_constant() && expression->constant.is_null(0);
}

bool lists_members(const Type& set, const Type& member) {
    return set.id() == TypeId::array &&
           (member.id() != TypeId::array || lists_members(set.element(), member.element()));
}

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

ExpressionPointer connect(std::string_view connective, Expressions conditions, const Settings& settings) {
    return conditions.size() == 1 ? conditions[0] : make_call(connective, std::move(conditions), settings);
}

ExpressionPointer unknown_if(const ExpressionPointer& has_null, const ExpressionPointer& is_member,
                             const Settings& settings) {
    const ExpressionPointer unknown = make_constant(predicate_type().nullable(), Value());
    return make_call("or", {is_member, make_call("and", {has_null, unknown}, settings)}, settings);
}

ExpressionPointer without_unknown_subqueries(const ExpressionPointer& condition, const Settings& settings) {
    if (!condition->is_call("and") && !condition->is_call("or")) {
        return condition;
    }
    Expressions operands = condition->arguments;
    if (condition->is_call("and") && is_null_constant(operands.back()) && has_subquery(condition)) {
        return operands.back();
    }
    for (ExpressionPointer& operand : operands) {
        operand = without_unknown_subqueries(operand, settings);
    }
    if (operands == condition->arguments) {
        return condition;
    }
    return condition->is_call("or") && operands.size() == 2 && is_null_constant(operands[1])
               ? operands[0]
               : make_call(condition->function->name, std::move(operands), settings);
}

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

bool takes_members_type(const ast::Expression& array, const Type& member) {
    return ast::as_call(array, "array") != nullptr && holds_decimal(member);
}

}  // namespace howdah::binder
