#include "exec/planner/planner.h"

#include "core/setting_list.h"
#include "exec/planner/aggregate_algebra.h"
#include "exec/planner/builder.h"
#include "exec/planner/conditions.h"
#include "exec/planner/remote_table.h"
#include "exec/planner/shared_rows.h"
#include "exec/planner/subqueries.h"

namespace howdah {

OperatorPointer plan_query(BoundQuery query, QueryContext& context, bool metered) {
    SharedRows::inline_unshared(query.plan);
    if (const auto remote = find_remote_table(query.plan)) {
        remote->distribute(query, context);
    }
    SubqueryResolver(context).resolve(query);
    Demand demand;
    for (const ExpressionPointer& result : query.results) {
        add_columns_read(*result, demand.columns);
    }

    ColumnIds ids(ColumnIds::for_operators);
    const bool optimizes = is_switched_on(context.settings, "query_plan_enable_optimizations", true);
    if (optimizes) {
        query.plan = simplify_aggregates(push_conditions(std::move(query.plan), context), ids);
    }
    Relation relation =
        Builder(context, ids, {.optimizes = optimizes, .metered = metered}).build(query.plan, std::move(demand));
    relation.compute(std::move(query.results));
    return std::move(relation.rows);
}

Chunk run_query(BoundQuery query, QueryContext& context) {
    const std::vector<Type> types = types_of(query.results);
    return collect_whole(*plan_query(std::move(query), context), types, context);
}

ExpressionPointer resolve_subqueries(const ExpressionPointer& expression, QueryContext& context) {
    return SubqueryResolver(context).resolve(expression);
}

}  // namespace howdah
