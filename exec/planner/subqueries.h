#pragma once
#include <map>

#include "exec/planner/plan.h"
#include "exec/query_context.h"

namespace howdah {

/// Runs subqueries ahead of the query that holds them, so that their results can prune its scans like any constant.
/// One that appears in several places runs once.
class SubqueryResolver {
public:
    explicit SubqueryResolver(QueryContext& context) : context_(context) {}

    void resolve(Plan& plan);
    ExpressionPointer resolve(const ExpressionPointer& expression);

private:
    ExpressionPointer run(const Expression& expression);
    Chunk first_rows(BoundQuery query, std::uint64_t count);

    QueryContext& context_;
    std::map<ExpressionPointer, ExpressionPointer> resolved_;
};

}  // namespace howdah
