#pragma once
#include "cluster/coordination.h"
#include "cluster/distributed/engine.h"
#include "cluster/node.h"

namespace howdah::cluster {

/// All that this library adds to an engine, to which it makes itself known. A process has at most one. It is made
/// before the server takes connections, and destroyed after they have ended.
class Services {
public:
    /// The arguments are as for Node.
    Services(Engine& engine, Configuration configuration, Address listening, bool has_tls);
    ~Services();

    Node& node() { return node_; }

private:
    Node node_;
    Coordination coordination_{node_};
    DistributedTables distributed_{node_};
};

}  // namespace howdah::cluster
