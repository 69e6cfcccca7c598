#include "exec/statements/returning.h"

#include "exec/engines/table_sources.h"

namespace howdah {

static BoundWrite bind_over(const TablePtr& table, const ast::WriteClauses& clauses, StatementContext& context) {
    if (clauses.returning.empty()) {
        return {};
    }
    return bind_write(open_source(context.transaction, context.transaction.snapshot(), table), {clauses},
                      context.query);
}

Returning::Returning(const TablePtr& table, const ast::WriteClauses& clauses, StatementContext& context)
    : Returning(bind_over(table, clauses, context), context.query) {}

Returning::Returning(const BoundWrite& bound, QueryContext& context)
    : context_(context), expressions_(bound.returning), columns_(bound.returned_columns) {
    if (is_wanted()) {
        evaluation_ = bound.evaluation;
    }
}

void Returning::add(Chunk rows) {
    if (is_wanted() && rows.rows > 0) {
        rows.columns.resize(evaluation_.columns.size());
        results_.push_back(evaluation_.compute(expressions_, rows, context_));
    }
}

Outcome Returning::finish(std::string tag) {
    Outcome outcome{.tag = std::move(tag)};
    if (is_wanted()) {
        outcome.columns = std::move(columns_);
        outcome.rows = results_.empty() ? Chunk() : concatenate(results_);
    }
    return outcome;
}

}  // namespace howdah
