#include "exec/binder/binder.h"
#include "exec/planner/planner.h"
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

Outcome run(const ast::SelectStatement& select, StatementContext& context) {
    BoundQuery query = context.bind(*select.query);
    adapt_to_drivers(*select.query, query, context.query.settings);
    Outcome outcome{.tag = "SELECT", .columns = query.schema(), .origins = origins_of(query, context)};
    if (!context.describe_only()) {
        outcome.query = plan_query(std::move(query), context.query);
    }
    return outcome;
}

}  // namespace howdah
