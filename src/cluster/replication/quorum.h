// Whether enough of a table's replicas, and ZooKeeper, are within reach.
#pragma once
#include <cstddef>

#include "cluster/replication/replica_log.h"
#include "storage/state/replicator.h"

namespace howdah {
class Catalog;
struct Table;
}  // namespace howdah

namespace howdah::cluster {

/// How many must take an insert.
std::size_t replicas_needed(Quorum quorum, ReplicaLog log);

/// Throws object_not_in_prerequisite_state if there are fewer `takers` than `needed`.
void require_takers(const Table& table, std::size_t needed, std::size_t takers);

/// Checks ahead of the commit that enough replicas are live. Any table passes that is not replicated.
void require_live_quorum(Catalog& catalog, const Table& table, Quorum quorum);

/// The same for a replica that is about to be created.
void require_quorum_for_new(const Table& table, Quorum quorum, ZooKeeperSession& session);

/// Whether the table is a replica without a session, so that others may be taking writes of which it knows nothing.
bool is_cut_off(Catalog& catalog, const Table& table);

}  // namespace howdah::cluster
