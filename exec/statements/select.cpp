#include "exec/binder/binder.h"
#include "exec/planner/planner.h"
#include "exec/statements/statements.h"

namespace howdah {

Outcome run(const ast::SelectStatement& select, StatementContext& context) {
    BoundQuery query = context.bind(*select.query);
    adapt_to_drivers(*select.query, query, context.query.settings);
    Outcome outcome{.tag = "SELECT", .columns = query.schema()};
    if (!context.describe_only()) {
        outcome.query = plan_query(std::move(query), context.query);
    }
    return outcome;
}

Outcome run(const ast::Explain& explain, StatementContext& context) {
    BoundQuery query = context.bind(*explain.query);
    std::vector<Value::List> rows;
    if (!context.describe_only()) {
        for (std::string& line : explain_query(std::move(query), context.query)) {
            rows.push_back({Value::string(std::move(line))});
        }
    }
    return rows_outcome({{"explain", TypeId::string}}, rows);
}

}  // namespace howdah
