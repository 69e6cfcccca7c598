// How a writer gets another replica to hold its write:
//
//     writer    the write's id; then its shipment, unless the id is empty
//     replica   that it has staged it
//     writer    whether ZooKeeper has committed it
//     replica   that it has caught up, or has forgotten the write
#pragma once
#include <string>
#include <string_view>

#include "cluster/node.h"
#include "cluster/replication/replica.h"

namespace howdah::cluster {

inline constexpr std::string_view write_service = "write_replica";

/// Begins a conversation with a peer of `replica`. Its first message names that peer.
Call call_replica(Node& node, const Replica& replica, const LiveReplica& peer, std::string_view service,
                  const Cancellation& cancellation);
/// Reads that message.
Replication receive_replica_name(Link& link);

/// The writer's side. Each call throws if the peer does not do its part.
class Delivery {
public:
    /// Stages a write. Without a shipment, the peer must fetch it.
    Delivery(Node& node, const Replica& replica, const LiveReplica& peer, const std::string& write,
             const Shipment* shipment, const Cancellation& cancellation);

    void await_staging() { call_.receive(); }
    void announce(bool is_committed) { call_.send(is_committed ? "committed" : ""); }
    void await_outcome();

private:
    Call call_;
};

/// The other side, once the replica has been named.
void serve_write(Link& link, Catalog& catalog, ZooKeeper& zookeeper, Replica& replica,
                 const Cancellation& cancellation);

}  // namespace howdah::cluster
