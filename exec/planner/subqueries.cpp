#include "exec/planner/subqueries.h"

#include <algorithm>

#include "exec/operators/grouping/grouping.h"
#include "exec/operators/spill/gauge.h"
#include "exec/planner/correlated.h"
#include "exec/planner/planner.h"

namespace howdah {
namespace {

/// The rows of an IN's subquery. Dropping the repeats pays only if they would not fit in memory.
Chunk members_of(BoundQuery query, QueryContext& context) {
    constexpr std::size_t index_bytes_per_row = 48;
    const std::vector<Type> types = types_of(query.results);
    const OperatorPointer rows = plan_query(std::move(query), context);
    const SpillGauge gauge(context.settings, "max_bytes_before_external_group_by");
    auto collector = std::make_shared<Collector>(*rows, context, gauge.capacity(index_bytes_per_row));
    std::vector<Chunk> chunks = collector->next();
    if (collector->has_ended()) {
        return whole_chunk(chunks, types);
    }
    GroupingSpec distinct{.keys = types.size()};
    std::ranges::transform(types, std::back_inserter(distinct.columns),
                           [](const Type& type) { return GroupingInput{type}; });
    return collect_whole(
        *make_grouping(make_resumed(std::move(chunks), std::move(collector)), std::move(distinct), context), types,
        context);
}

}  // namespace

void SubqueryResolver::resolve(BoundQuery& query) {
    resolve(query.plan);
    for (ExpressionPointer& result : query.results) {
        result = resolve(result);
    }
}

void SubqueryResolver::resolve(Plan& plan) {
    for (Plan& input : plan.inputs) {
        resolve(input);
    }
    for_each_expression(plan, [&](ExpressionPointer& expression) { expression = resolve(expression); });
}

ExpressionPointer SubqueryResolver::resolve(const ExpressionPointer& expression) {
    const auto is_leaf = [](const ExpressionPointer& part) { return part->arguments.empty() && !part->subquery; };
    if (!expression->subquery && std::ranges::all_of(expression->arguments, is_leaf)) {
        return expression;
    }
    if (const auto known = resolved_.find(expression); known != resolved_.end()) {
        return known->second;
    }
    Expression copy = *expression;
    for (ExpressionPointer& argument : copy.arguments) {
        argument = resolve(argument);
    }
    ExpressionPointer result = expression;
    if (copy.subquery) {
        result = run(copy);
    } else if (copy.arguments != expression->arguments) {
        result = make_call(copy.function, std::move(copy.arguments), context_.settings);  // It may fold now.
    }
    return resolved_[expression] = result;
}

ExpressionPointer SubqueryResolver::run(const Expression& expression) {
    BoundQuery query = expression.subquery->query;
    if (!expression.subquery->parameters.empty()) {
        resolve(query);
        return make_correlated_call(expression, std::move(query), ++correlated_, context_);
    }
    if (expression.kind == Expression::Kind::array_subquery) {
        const Chunk rows = run_query(std::move(query), context_);
        const Buffer all = Buffer::adopt(CountedVector<Slice>{{0, static_cast<std::uint32_t>(rows.rows)}});
        return make_constant(Vector::from_slices(expression.type, 1, all, rows.columns[0]));
    }
    if (expression.kind == Expression::Kind::in_subquery) {
        const ExpressionPointer test =
            make_in_set(expression.arguments, members_of(std::move(query), context_).columns);
        return make_cast(test, expression.type, CastMode::convert, context_.settings);
    }
    if (expression.kind == Expression::Kind::exists) {
        query.results.clear();
        query.names.clear();
        return make_constant(expression.type, Value::integer(first_rows(std::move(query), 1).rows));
    }
    const Chunk rows = first_rows(std::move(query), 2);
    if (rows.rows > 1) {
        return make_second_row_failure(expression.type);
    }
    if (rows.rows == 0) {
        return make_constant(Vector::defaults(expression.type, 1));
    }
    return make_constant(expression.type, rows.columns[0].value_at(0));
}

Chunk SubqueryResolver::first_rows(BoundQuery query, std::uint64_t count) {
    query.plan = plan_of(LimitNode{count}, std::move(query.plan));
    return run_query(std::move(query), context_);
}

}  // namespace howdah
