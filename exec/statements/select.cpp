#include "core/setting_list.h"
#include "exec/binder/binder.h"
#include "exec/operators/summary.h"
#include "exec/planner/planner.h"
#include "exec/planner/totals.h"
#include "exec/statements/statements.h"

namespace howdah {

static std::vector<TableColumn> origins_of(const BoundQuery& query, StatementContext& context) {
    std::vector<TableColumn> origins;
    for (const auto& [source, position] : query.origins) {
        TableColumn& origin = origins.emplace_back();
        const TablePtr table = source && position < source->columns.size()
                                   ? context.transaction.snapshot().find_table(
                                         make_table_name(source->database, source->name, true), context.query.database)
                                   : nullptr;
        if (table) {
            const auto& columns = table->definition.columns;
            const auto found = std::ranges::find(columns, source->columns[position].name, &ColumnDefinition::name);
            origin = {static_cast<std::uint32_t>(table->id),
                      static_cast<std::int16_t>(found == columns.end() ? 0 : found - columns.begin() + 1)};
        }
    }
    return origins;
}

static void plan_result(BoundQuery query, Outcome& outcome, QueryContext& context) {
    std::optional<BoundQuery> totals = totals_of(query);
    const bool finds_extremes = is_switched_on(context.settings, "extremes");
    outcome.query = plan_query(std::move(query), context);
    if (totals || finds_extremes) {
        outcome.summary = std::make_shared<ResultSummary>();
        outcome.query =
            make_summarized(std::move(outcome.query), totals ? plan_query(std::move(*totals), context) : nullptr,
                            finds_extremes, outcome.summary, context);
    }
}

Outcome run(const ast::SelectStatement& select, StatementContext& context) {
    BoundQuery query = context.bind(*select.query);
    adapt_to_drivers(*select.query, query, context.query.settings);
    Outcome outcome{.tag = "SELECT", .columns = query.schema(), .origins = origins_of(query, context)};
    if (!context.describe_only()) {
        apply_limit_settings(query, context.query.settings);
        plan_result(std::move(query), outcome, context.query);
    }
    return outcome;
}

}  // namespace howdah
