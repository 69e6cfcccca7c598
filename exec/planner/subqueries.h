#pragma once
#include <map>

#include "exec/planner/plan.h"
#include "exec/query_context.h"

namespace howdah {

/// Runs subqueries ahead of the query that holds them, so that their results can prune its scans like any constant.
/// One that appears in several places runs once. A correlated one becomes a function call.
class SubqueryResolver {
public:
    explicit SubqueryResolver(QueryContext& context) : context_(context) {}

    void resolve(BoundQuery& query);
    ExpressionPointer resolve(const ExpressionPointer& expression);

private:
    void resolve(Plan& plan);
    ExpressionPointer run(const Expression& expression);
    Chunk first_rows(BoundQuery query, std::uint64_t count);

    QueryContext& context_;
    std::map<ExpressionPointer, ExpressionPointer> resolved_;
    std::size_t correlated_ = 0;
};

}  // namespace howdah
