#pragma once

namespace howdah::cluster {

/// `cluster(name, table)` reads a table on each shard, and `clusterAllReplicas(name, table)` on each node. The table
/// is `database.table` or `database, table`, as names or strings, and `system.one` if it is left out.
void register_cluster_functions();

}  // namespace howdah::cluster
