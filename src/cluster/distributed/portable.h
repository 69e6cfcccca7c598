// What can be sent to a shard and means the same there.
#pragma once
#include "exec/planner/plan.h"

namespace howdah::cluster {

/// False for what needs this node, such as its dictionaries, its catalog or the session.
bool is_portable(const Expression& expression);
/// Of the plan's top node alone.
bool is_portable_node(const Plan& plan);
bool is_portable(const Plan& plan);

/// The expressions of the plan's top node.
Expressions expressions_of(const Plan& plan);
/// The columns that any node or result reads.
ColumnSet columns_read(const BoundQuery& query);

}  // namespace howdah::cluster
