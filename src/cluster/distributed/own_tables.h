// In `distributed JOIN local` and `x IN (SELECT ... FROM local)`, the local table is each shard's own.
#pragma once
#include "cluster/distributed/sharded_table.h"
#include "exec/planner/plan.h"
#include "exec/query_context.h"

namespace howdah::cluster {

/// Marks the plan's tables as each shard's own, unless one of them is Distributed or exists on this node alone, as
/// temporary, system and Postgres-style tables do. Then the plan runs here, as if GLOBAL had been written.
/// Under `distributed_product_mode = 'local'`, a Distributed table is marked too, and stands for its target.
void mark_own_tables(Plan& plan, QueryContext& context);

/// The Distributed table whose target a shard reads for this scan, marked or not. Null for any other table.
ShardedTablePointer distributed_table_of(const ScanNode& scan);

/// Whether the plan was marked so.
bool reads_own_tables(const Plan& plan);
/// Whether it holds a subquery that was.
bool reads_own_tables(const Expression& expression);

/// Runs the query's subqueries, but for those that were marked.
void resolve_global_subqueries(BoundQuery& query, QueryContext& context);

}  // namespace howdah::cluster
