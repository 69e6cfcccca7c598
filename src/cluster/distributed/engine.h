#pragma once
#include <memory>

#include "cluster/distributed/decisions.h"
#include "cluster/distributed/spools.h"

namespace howdah::cluster {

/// Gives SQL the Distributed engine and the functions `cluster` and `clusterAllReplicas`, and gives other nodes the
/// services that those need. A process has at most one.
class DistributedTables {
public:
    explicit DistributedTables(Node& node);
    /// Waits for background work, such as a Buffer's flush, that still uses it.
    ~DistributedTables();

    /// For engines and table functions, which are plain functions. Throws once the server is stopping.
    static std::shared_ptr<DistributedTables> instance();

    Node& node() const { return node_; }
    /// Requires: the node has clusters.
    Decisions& decisions() { return *decisions_; }
    /// Null on a node without a secret.
    Spools* spools() { return spools_.get(); }

private:
    Node& node_;
    // A node without a secret talks to no other, and does without their threads.
    std::unique_ptr<Decisions> decisions_;
    std::unique_ptr<Spools> spools_;
    /// What `instance` shares out. It owns nothing.
    std::shared_ptr<DistributedTables> self_;
};

/// The node of `DistributedTables::instance`, which stays for as long as this is held.
std::shared_ptr<Node> running_node();

}  // namespace howdah::cluster
