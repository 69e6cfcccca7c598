// FROM as a whole: its joins and ARRAY JOINs from left to right, and PREWHERE.
#include <algorithm>

#include "exec/binder/calls/postgres_calls.h"
#include "exec/binder/conversions.h"
#include "exec/binder/expression_binder.h"
#include "exec/binder/from/array_join.h"
#include "exec/binder/from/commas.h"
#include "exec/binder/from/join_tables.h"
#include "exec/binder/from/remote_tables.h"
#include "exec/binder/from/table_clauses.h"
#include "exec/binder/query.h"
#include "exec/binder/query_settings.h"

namespace howdah::binder {

namespace {

using Reach = ScopeColumn::Reach;

JoinNode join_node(const ast::Join& join, const Settings& settings) {
    JoinNode node;
    if (join.strictness == ast::JoinStrictness::unspecified && join.kind != ast::JoinKind::cross) {
        const std::string by_default = choice_of(settings, "join_default_strictness", "all");
        if (by_default != "all" && by_default != "any") {
            throw Error(SqlState::syntax_error, "a join needs ALL or ANY, since join_default_strictness is neither")
                .at(join.offset);
        }
        node.strictness = by_default == "any" ? JoinStrictness::any : JoinStrictness::all;
    }
    switch (join.kind) {
        case ast::JoinKind::left: node.kind = JoinKind::left; break;
        case ast::JoinKind::right: node.kind = JoinKind::right; break;
        case ast::JoinKind::full: node.kind = JoinKind::full; break;
        default: break;
    }
    switch (join.strictness) {
        case ast::JoinStrictness::any: node.strictness = JoinStrictness::any; break;
        case ast::JoinStrictness::semi: node.strictness = JoinStrictness::semi; break;
        case ast::JoinStrictness::anti: node.strictness = JoinStrictness::anti; break;
        case ast::JoinStrictness::asof: node.strictness = JoinStrictness::asof; break;
        default: break;
    }
    if (node.strictness == JoinStrictness::asof && join.kind != ast::JoinKind::inner &&
        join.kind != ast::JoinKind::left) {
        throw Error(SqlState::feature_not_supported, "an ASOF JOIN must be INNER or LEFT").at(join.offset);
    }
    if (node.strictness == JoinStrictness::any &&
        (join.kind == ast::JoinKind::full || join.kind == ast::JoinKind::cross)) {
        throw Error(SqlState::feature_not_supported, "ANY FULL JOIN and ANY CROSS JOIN are not supported")
            .at(join.offset);
    }
    return node;
}

/// The position of a USING column in one side.
std::size_t find_using_column(const Relation& side, const ast::Name& name, std::string_view which) {
    const Scope scope(side.columns);
    const ScopeColumn* column = scope.find(name);
    if (!column) {
        throw Error(SqlState::undefined_column, "column \"{}\" of USING does not exist in the {} table", name.text,
                    which)
            .suggesting(name.text, scope.column_names())
            .at(name.offset);
    }
    return column - scope.columns().data();
}

/// What a NATURAL join is USING: the names that `*` gives on both sides, in the order of the left.
ast::Names common_names(const Relation& left, const Relation& right, std::size_t offset) {
    const auto count = [](const Relation& side, const std::string& name) {
        return std::ranges::count_if(side.columns, [&](const ScopeColumn& column) {
            return column.reach == Reach::star && column.name == name;
        });
    };
    ast::Names names;
    for (const ScopeColumn& column : left.columns) {
        if (column.reach != Reach::star || count(right, column.name) == 0) {
            continue;
        }
        if (count(left, column.name) > 1 || count(right, column.name) > 1) {
            throw Error(SqlState::ambiguous_column, "common column name \"{}\" appears more than once in a table",
                        column.name)
                .at(offset);
        }
        names.push_back({.text = column.name, .quoted = true, .offset = offset});
    }
    return names;
}

/// A copy of `value` in `side`'s plan that is NULL in unmatched rows, whatever the side's own columns are filled with.
ExpressionPointer nullable_copy(const ExpressionPointer& value, Relation& side, const Environment& environment) {
    if (value->type.is_nullable()) {
        return value;
    }
    ExpressionPointer copy = environment.binding.new_column(value->type.nullable(), value->name);
    add_node(side.plan, ComputeNode{{{copy->column, as_nullable(value, environment.settings)}}});
    return copy;
}

/// Sets the node's condition, hides the sides' key columns, and returns the merged ones that stand for them.
std::vector<ScopeColumn> bind_using(const ast::Names& names, JoinNode& node, Relation& left, Relation& right,
                                    const Environment& environment) {
    const Settings& settings = environment.settings;
    std::vector<ScopeColumn> merged;
    Expressions equalities;
    for (const ast::Name& name : names) {
        ScopeColumn& left_key = left.columns[find_using_column(left, name, "left")];
        ScopeColumn& right_key = right.columns[find_using_column(right, name, "right")];
        const Type type = pointing_at(
            name.offset, [&] { return type_for_equality(left_key.value->type, right_key.value->type, "USING"); });
        const auto typed = [&](const ExpressionPointer& key) { return cast_keeping_nulls(key, type, settings); };
        const bool is_position = node.strictness == JoinStrictness::asof && &name == &names.back();
        equalities.push_back(make_call(is_position ? "greaterOrEquals" : "equals",
                                       {comparable(typed(left_key.value)), comparable(typed(right_key.value))},
                                       settings));

        ExpressionPointer value = typed(node.kind == JoinKind::right ? right_key.value : left_key.value);
        if (node.kind == JoinKind::full) {
            value = make_call("coalesce",
                              {typed(nullable_copy(left_key.value, left, environment)),
                               typed(nullable_copy(right_key.value, right, environment))},
                              settings);
            value = make_cast(value, type.nullable(equalities.back()->type.is_nullable()), CastMode::assign, settings);
        }
        merged.push_back({.name = left_key.name, .value = value, .table_number = left_key.table_number});
        left_key.reach = right_key.reach = Reach::qualified;
    }
    node.condition = equalities.size() == 1 ? equalities[0] : make_call("and", std::move(equalities), settings);
    return merged;
}

std::size_t next_table_number(const Relation& relation) {
    return std::ranges::max(relation.columns, {}, &ScopeColumn::table_number).table_number + 1;
}

void add_join(Relation& left, const ast::Join& join, const Environment& environment, const Aliases& aliases) {
    JoinNode node = join_node(join, environment.settings);
    const std::size_t table_number = next_table_number(left);
    const auto* function = std::get_if<ast::TableFunction>(&join.table.source);
    std::optional<Relation> independent = join.table.lateral || (function && !is_numbers(*function))
                                              ? bind_lateral(left, join, table_number, environment, aliases)
                                              : bind_table(join.table, environment, aliases);
    if (!independent) {
        return;
    }
    Relation& right = *independent;
    if (!join.global) {
        pair_with_first_table(left.columns, right.plan, environment);
    }
    for (ScopeColumn& column : right.columns) {
        column.table_number += table_number;
    }
    compute_columns(left, environment.binding);
    compute_columns(right, environment.binding);
    const bool is_join_table = right.table && right.table->join_key && join.kind != ast::JoinKind::cross;
    if (is_join_table && !right.table->remote) {
        check_join_suits_table(join, *right.table);
    }
    // A Join table fills with defaults whatever the settings, as joinGet does.
    if (environment.settings.join_use_nulls && !is_join_table) {
        if (node.kind == JoinKind::right || node.kind == JoinKind::full) {
            fill_with_nulls(left, environment);
        }
        if (node.kind == JoinKind::left || node.kind == JoinKind::full) {
            fill_with_nulls(right, environment);
        }
    }

    Relation joined;
    if (const ast::Names keys = join.natural ? common_names(left, right, join.offset) : join.using_columns;
        !keys.empty()) {
        joined.columns = bind_using(keys, node, left, right, environment);
    }
    std::ranges::move(left.columns, std::back_inserter(joined.columns));
    std::ranges::move(right.columns, std::back_inserter(joined.columns));
    if (join.on) {
        const Scope scope(joined.columns);
        node.condition = ExpressionBinder(environment, scope, aliases).bind_row_condition(*join.on, "ON");
    }
    joined.plan.node = std::move(node);
    joined.plan.inputs.push_back(std::move(left.plan));
    joined.plan.inputs.push_back(std::move(right.plan));
    compute_columns(joined, environment.binding);
    left = std::move(joined);
}

}  // namespace

Relation bind_from(const ast::Select& select, const Environment& environment, const Aliases& aliases) {
    const Binding::Step step(environment.binding, select.offset, select.joins.size() * ast::query_levels);
    Relation relation = select.from ? bind_table(*select.from, environment, aliases) : one_row(environment);
    add_table_clauses(relation, select, environment, aliases);
    const bool regroups = means_postgres(environment.settings);
    const JoinSteps grouped = regroups ? grouped_between_commas(select.joins) : JoinSteps();
    for (const auto& step_of_from : regroups ? grouped : select.joins) {
        if (const auto* join = std::get_if<ast::Join>(&step_of_from)) {
            add_join(relation, *join, environment, aliases);
        } else {
            add_array_join(relation, std::get<ast::ArrayJoin>(step_of_from), environment, aliases);
        }
    }
    return relation;
}

}  // namespace howdah::binder
