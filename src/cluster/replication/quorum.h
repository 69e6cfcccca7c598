// insert_quorum: the least number of replicas that must take an insert.
#pragma once
#include <cstddef>

#include "cluster/replication/replica_log.h"
#include "storage/state/replicator.h"

namespace howdah {
class Catalog;
struct Table;
}  // namespace howdah

namespace howdah::cluster {

std::size_t replicas_needed(Quorum quorum, ReplicaLog log);

/// Throws object_not_in_prerequisite_state if there are fewer `takers` than `needed`.
void require_takers(const Table& table, std::size_t needed, std::size_t takers);

/// Checks ahead of the commit that enough replicas are live. Any table passes that is not replicated.
void require_live_quorum(Catalog& catalog, const Table& table, Quorum quorum);

}  // namespace howdah::cluster
