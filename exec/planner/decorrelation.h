#pragma once
#include <memory>

#include "exec/planner/plan.h"
#include "exec/query_context.h"

namespace howdah {

/// The distinct values of a correlated subquery's parameters, as rows.
struct Domain {
    /// A UInt32 that numbers the rows from 0, and then a column for each parameter.
    std::shared_ptr<const Chunk> rows;
    std::vector<ColumnId> parameters;
};

/// One query that gives what `query` would give for each row of the domain, with that row's number as its first result.
/// The domain is joined in below the deepest use of a parameter, so conditions on parameters become join keys, and
/// every node that looks at several rows together does so for each number.
BoundQuery for_each_row_of(const Domain& domain, BoundQuery query, QueryContext& context);

}  // namespace howdah
