#include "cluster/distributed/failover.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace howdah::cluster {

Failover::Failover(Node& node, ClusterPointer cluster, std::size_t shard)
    : cluster_(std::move(cluster)), shard_(shard), untried_(cluster_->shards[shard].replicas) {
    if (untried_.size() > 1) {
        thread_local std::minstd_rand random(std::random_device{}());
        std::ranges::shuffle(untried_, random);
        std::ranges::stable_partition(untried_, [&](const Address& one) { return !node.is_self(one); });
        std::ranges::stable_partition(untried_,
                                      [&](const Address& one) { return node.dialer().has_failed_lately(one); });
    }
}

bool Failover::is_last_resort() const {
    return untried_.size() == 1 || std::ranges::count(put_off_, replica()) > 0;
}

void Failover::give_up_replica(const Error& error) {
    if (error.state() != SqlState::connection_failure && error.state() != SqlState::object_not_in_prerequisite_state) {
        throw error;
    }
    if (error.state() == SqlState::object_not_in_prerequisite_state && !is_last_resort()) {
        put_off_.push_back(replica());
        std::ranges::rotate(untried_, untried_.end() - 1);
        return;
    }
    failures_.push_back(error.message());
    if (untried_.size() == 1) {
        throw Error(SqlState::connection_failure, "shard {} of cluster \"{}\" is down: {}", shard_ + 1, cluster_->name,
                    fmt::join(failures_, "; "))
            .with_hint("{}", error.hint());
    }
    untried_.pop_back();
}

}  // namespace howdah::cluster
