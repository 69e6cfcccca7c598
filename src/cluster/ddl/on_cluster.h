#pragma once
#include <string>

#include "cluster/zookeeper/zookeeper.h"
#include "exec/statements/outcome.h"
#include "exec/statements/statement_context.h"

namespace howdah::cluster {
class Node;

/// Queues a statement for the hosts of its cluster, waits for them, and gives a row for each.
/// Requires: `statement.on_cluster`.
Outcome run_on_cluster(const ast::Statement& statement, StatementContext& context, Node& node, ZooKeeper& zookeeper);

std::string random_uuid();

/// `system.distributed_ddl_queue`. Without `zookeeper`, it is empty.
void add_task_table(Node& node, ZooKeeper* zookeeper);

}  // namespace howdah::cluster
