// Finding a replica of a shard that will serve.
#pragma once
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cluster/node.h"

namespace howdah::cluster {

/// The replicas of one shard in the order in which they are tried: this node first, those that have failed lately
/// last, and the others taking turns.
class Failover {
public:
    Failover(Node& node, ClusterPointer cluster, std::size_t shard);

    const Address& replica() const { return untried_.back(); }

    /// Whether no better replica is left, so that this one may answer although it cannot tell if it has missed writes.
    bool is_last_resort() const;

    /// Turns to the next replica if `error` says that this one is down or has fallen behind. Otherwise it throws
    /// `error`, and if none is left, an error that names the shard and says what is wrong with each replica.
    void give_up_replica(const Error& error);

    /// Repeats `attempt` until it succeeds with `replica()`.
    template <typename Attempt>
    auto persist(const Attempt& attempt) {
        while (true) {
            try {
                return attempt();
            } catch (const Error& error) {
                give_up_replica(error);
            }
        }
    }

private:
    ClusterPointer cluster_;
    std::size_t shard_;
    std::vector<Address> untried_;  // The next one last.
    std::vector<Address> put_off_;  // Those that were not current, and get a second try after the others.
    std::vector<std::string> failures_;
};

}  // namespace howdah::cluster
