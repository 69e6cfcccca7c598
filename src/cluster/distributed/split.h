#pragma once
#include "exec/planner/plan.h"
#include "exec/query_context.h"

namespace howdah::cluster {

/// Divides the query's plan between the shards and this node: each scan of a sharded table, with what can run above
/// it there, gives way to the rows that come back. What the shards need from this node is computed at once.
void split(BoundQuery& query, QueryContext& context);

}  // namespace howdah::cluster
