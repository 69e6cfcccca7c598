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

    /// Takes up the work that an earlier run has left or missed. Requires: every engine and system table is there.
    void start();

private:
    class WithZooKeeper;
    std::unique_ptr<WithZooKeeper> state_;
};

}  // namespace howdah::cluster
