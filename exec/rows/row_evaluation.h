#pragma once
#include "exec/planner/plan.h"
#include "exec/query_context.h"

namespace howdah {

/// Computes expressions of a plan over rows that have been taken out of it. They may hold subqueries.
struct RowEvaluation {
    /// The plan's column for each column of the rows.
    Expressions columns;
    /// A UInt64 column that the plan does not have.
    ExpressionPointer spare;

    /// Adds the columns that `expression` reads, unless they are there.
    void include_inputs(const ExpressionPointer& expression);

    Chunk compute(const Expressions& expressions, const Chunk& rows, QueryContext& context) const;
    /// The rows that meet `condition`, which may be null.
    Chunk filter(const ExpressionPointer& condition, const Chunk& rows, QueryContext& context) const;
};

bool has_subquery(const ExpressionPointer& expression);

}  // namespace howdah
