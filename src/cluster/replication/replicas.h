#pragma once
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "cluster/replication/table_lock.h"
#include "cluster/replication/write.h"
#include "storage/state/replicator.h"

namespace howdah::cluster {

/// All of this server's replicas. It follows the catalog: a commit that creates or drops a replicated table also adds
/// or removes its replica in ZooKeeper.
class Replicas final : public Replicator {
public:
    /// Starts those that the catalog has, and offers their services to other nodes.
    Replicas(Node& node, ZooKeeper& zookeeper);
    /// Ends their background work.
    void stop();

    Node& node() const { return node_; }
    ZooKeeper& zookeeper() const { return zookeeper_; }

    /// Null unless the table is committed, attached and replicated.
    ReplicaPointer find(ObjectId table);
    std::vector<ReplicaPointer> all();
    /// Adds the table's replica in ZooKeeper, with the rows that it has.
    void enrol(ZooKeeperSession& session, const Table& table);

    Owner prepare_to_write(ObjectId table, LockMode mode, const Cancellation& cancellation) override;
    void commit(std::span<const ChangePtr> changes, TemporaryFolders& folders, Quorum quorum,
                const Cancellation& cancellation) override;

private:
    ReplicaPointer named(const Replication& name);
    void follow_catalog();
    void commit_existing(std::span<const ChangePtr> changes, TemporaryFolders& folders, Quorum quorum,
                         const Cancellation& cancellation);
    void admit(ZooKeeperSession& session, const Table& table, const Definitions& after);
    void dismiss(ZooKeeperSession& session, const Table& table);

    Node& node_;
    ZooKeeper& zookeeper_;
    Catalog& catalog_;
    std::mutex membership_mutex_;  // Held while replicas are added and removed.
    std::mutex mutex_;             // Guards the rest.
    bool is_stopped_ = false;
    std::map<ObjectId, ReplicaPointer> replicas_;
};

}  // namespace howdah::cluster
