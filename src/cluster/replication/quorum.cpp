#include "cluster/replication/quorum.h"

#include <algorithm>

#include "catalog/catalog.h"
#include "cluster/replication/replicas.h"
#include "storage/state/store.h"

namespace howdah::cluster {

static std::size_t least_of(Quorum quorum, std::size_t replicas) {
    return std::max(quorum.replicas, quorum.is_majority ? replicas / 2 + 1 : 0);
}

std::size_t replicas_needed(Quorum quorum, ReplicaLog log) {
    return quorum.is_majority ? least_of(quorum, log.replica_names().size()) : quorum.replicas;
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

void require_quorum_for_new(const Table& table, Quorum quorum, ZooKeeperSession& session) {
    const Replication& name = table.definition.replication.value();
    ReplicaLog log(session, name);
    const auto is_other = [&](const std::string& replica) { return replica != name.replica; };
    const std::size_t all = 1 + std::ranges::count_if(log.replica_names(), is_other);
    const std::size_t live = 1 + std::ranges::count_if(log.live_replicas(), is_other, &LiveReplica::name);
    require_takers(table, least_of(quorum, all), live);
}

bool is_cut_off(Catalog& catalog, const Table& table) {
    return table.is_replicated() && !replicas_of(catalog)->zookeeper().is_connected();
}

}  // namespace howdah::cluster
