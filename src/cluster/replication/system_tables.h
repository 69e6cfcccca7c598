#pragma once

namespace howdah {
class SystemTables;
}

namespace howdah::cluster {
class Replicas;

/// `system.replicas` and `system.replication_queue`. Without `replicas`, they are empty.
void add_replica_tables(SystemTables& tables, Replicas* replicas);

}  // namespace howdah::cluster
