// In `distributed JOIN local` and `x IN (SELECT ... FROM local)`, the local table is each shard's own.
#pragma once
#include "exec/planner/plan.h"
#include "exec/query_context.h"

namespace howdah::cluster {

/// Marks the plan's tables as each shard's own, unless one of them is Distributed or exists on this node alone, as
/// temporary, system and Postgres-style tables do. Then the plan runs here, as if GLOBAL had been written.
void mark_own_tables(Plan& plan, QueryContext& context);

/// Whether the plan was marked so.
bool reads_own_tables(const Plan& plan);
/// Whether it holds a subquery that was.
bool reads_own_tables(const Expression& expression);

/// Runs the query's subqueries, but for those that were marked.
void resolve_global_subqueries(BoundQuery& query, QueryContext& context);

}  // namespace howdah::cluster
