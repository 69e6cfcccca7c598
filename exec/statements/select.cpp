#include <algorithm>

#include "core/setting_list.h"
#include "exec/binder/binder.h"
#include "exec/operators/summary.h"
#include "exec/planner/planner.h"
#include "exec/planner/totals.h"
#include "exec/statements/lookup.h"
#include "exec/statements/statements.h"

namespace howdah {

static std::vector<TableColumn> origins_of(const BoundQuery& query, StatementContext& context) {
    std::vector<TableColumn> origins;
    origins.reserve(query.origins.size());
    const TableSource* latest = nullptr;
    TablePtr table;  // That of `latest`.
    for (const auto& [source, position] : query.origins) {
        TableColumn& origin = origins.emplace_back();
        if (!source || position >= source->columns.size()) {
            continue;
        }
        if (std::exchange(latest, source.get()) != source.get()) {
            table = context.transaction.snapshot().find_table(make_table_name(source->database, source->name, true),
                                                              context.query.database);
        }
        if (table) {
            const auto& columns = table->definition.columns;
            const auto found = std::ranges::find(columns, source->columns[position].name, &ColumnDefinition::name);
            origin = {static_cast<std::uint32_t>(table->id),
                      static_cast<std::int16_t>(found == columns.end() ? 0 : found - columns.begin() + 1)};
        }
    }
    return origins;
}

/// Whether the result is one row that the binder has computed already, as when a pool checks a connection.
static bool is_one_known_row(const BoundQuery& query) {
    const auto* numbers = std::get_if<NumbersNode>(&query.plan.node);
    return numbers != nullptr && numbers->count == 1 && std::ranges::all_of(query.results, &Expression::is_constant);
}

static void plan_result(BoundQuery query, Outcome& outcome, QueryContext& context) {
    const bool finds_extremes = is_switched_on(context.settings, "extremes", false);
    if (!finds_extremes && is_one_known_row(query)) {
        Chunk& row = outcome.rows.emplace(Chunk{.rows = 1});
        std::ranges::transform(query.results, std::back_inserter(row.columns), &Expression::constant);
        return;
    }
    std::optional<BoundQuery> totals = totals_of(query);
    outcome.query = plan_query(std::move(query), context);
    if (totals || finds_extremes) {
        outcome.summary = std::make_shared<ResultSummary>();
        outcome.query =
            make_summarized(std::move(outcome.query), totals ? plan_query(std::move(*totals), context) : nullptr,
                            finds_extremes, outcome.summary, context);
    }
}

Outcome run(const ast::SelectStatement& select, StatementContext& context) {
    if (std::optional<Outcome> found = look_up(*select.query, context)) {
        return std::move(*found);
    }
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
