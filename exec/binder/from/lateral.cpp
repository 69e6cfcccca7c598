// The right side of a join that reads the left side's columns: LATERAL, and a function in FROM.
#include "exec/binder/expression_binder.h"
#include "exec/binder/query.h"

namespace howdah::binder {

namespace {

/// The right side's rows for each left row, as an array of tuples.
ExpressionPointer rows_as_array(Relation& right, Correlation correlation, const Settings& settings) {
    Expressions fields;
    for (const ScopeColumn& column : right.columns) {
        fields.push_back(column.value);
    }
    BoundQuery query{
        .plan = std::move(right.plan), .results = {make_call("tuple", std::move(fields), settings)}, .names = {"row"}};
    return make_array_subquery({std::move(query), std::move(correlation)});
}

}  // namespace

std::optional<Relation> bind_lateral(Relation& left, const ast::Join& join, std::size_t table_number,
                                     const Environment& environment, const Aliases& aliases) {
    const Scope left_scope(left.columns);
    const Aliases no_aliases(environment);
    ExpressionBinder outer(environment, left_scope, no_aliases);
    Correlation correlation{.outer = &outer};
    Environment inner = environment.inner();
    inner.correlation = &correlation;

    Relation right = bind_table(join.table, inner, aliases);
    if (correlation.parameters.empty()) {
        return right;
    }
    if (join.kind == ast::JoinKind::right || join.kind == ast::JoinKind::full || !join.using_columns.empty() ||
        join.natural || join.strictness > ast::JoinStrictness::all) {
        throw Error(SqlState::feature_not_supported,
                    "a LATERAL join other than CROSS, INNER or LEFT with ON is not supported")
            .at(join.offset);
    }
    if (join.on) {
        const Scope scope(right.columns);
        add_node(right.plan, FilterNode{ExpressionBinder(inner, scope, no_aliases).bind_row_condition(*join.on, "ON")});
    }

    const Settings& settings = environment.settings;
    const bool keeps_left = join.kind == ast::JoinKind::left;
    if (keeps_left && settings.join_use_nulls) {
        fill_with_nulls(right, environment);
    }
    const ExpressionPointer rows = rows_as_array(right, std::move(correlation), settings);
    const ExpressionPointer row = environment.binding.new_column(rows->type.element(), "row");
    add_node(left.plan, ArrayJoinNode{{{row->column, rows}}, keeps_left});
    for (std::size_t i = 0; i < right.columns.size(); ++i) {
        ScopeColumn& column = left.columns.emplace_back(std::move(right.columns[i]));
        column.value = make_call("tupleElement", {row, make_constant(TypeId::uint64, Value::integer(i + 1))}, settings);
        column.table_number += table_number;
    }
    left.table = nullptr;
    compute_columns(left, environment.binding);
    return std::nullopt;
}

}  // namespace howdah::binder
