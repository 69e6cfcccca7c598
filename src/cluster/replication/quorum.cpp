#include "cluster/replication/quorum.h"

#include <algorithm>

#include "catalog/catalog.h"
#include "cluster/replication/replicas.h"
#include "storage/state/store.h"

namespace howdah::cluster {

/// Throws object_not_in_prerequisite_state if no ZooKeeper is configured.
static std::shared_ptr<Replicas> replicas_of(Catalog& catalog) {
    return std::static_pointer_cast<Replicas>(catalog.store().replicator());
}

std::size_t replicas_needed(Quorum quorum, ReplicaLog log) {
    return std::max(quorum.replicas, quorum.is_majority ? log.replica_names().size() / 2 + 1 : 0);
}

void require_takers(const Table& table, std::size_t needed, std::size_t takers) {
    if (takers < needed) {
        throw Error(SqlState::object_not_in_prerequisite_state,
                    "insert_quorum needs {} replicas of table \"{}\", but only {} can take the rows", needed,
                    table.name, takers);
    }
}

void require_live_quorum(Catalog& catalog, const Table& table, Quorum quorum) {
    if (!table.is_replicated() || (quorum.replicas <= 1 && !quorum.is_majority)) {
        return;
    }
    const std::shared_ptr<Replicas> replicas = replicas_of(catalog);
    if (const ReplicaPointer replica = replicas->find(table.id)) {
        const SessionPointer session = replicas->zookeeper().session();
        ReplicaLog log = replica->log(*session);
        require_takers(table, replicas_needed(quorum, log), log.live_replicas().size());
    }
}

bool is_cut_off(Catalog& catalog, const Table& table) {
    return table.is_replicated() && !replicas_of(catalog)->zookeeper().is_connected();
}

}  // namespace howdah::cluster
