#pragma once
#include <memory>

namespace howdah::cluster {
class Node;

/// Gives an engine all that rests on ZooKeeper: replicated tables, ON CLUSTER and their system tables. If the node has
/// no ZooKeeper, the system tables are all that it gives.
class Coordination {
public:
    explicit Coordination(Node& node);
    /// Requires: no session is left.
    ~Coordination();

private:
    class WithZooKeeper;
    std::unique_ptr<WithZooKeeper> state_;
};

}  // namespace howdah::cluster
