#pragma once
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "cluster/replication/commit_plan.h"
#include "cluster/replication/first_rows.h"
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
    /// Takes up the commits that an earlier run has left unfinished. Requires: the Store has it as its Replicator.
    void start() { first_rows_.resume(); }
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
    void commit_membership(const MembershipPlan& plan, TemporaryFolders& folders, Quorum quorum,
                           const Cancellation& cancellation);
    void admit(ZooKeeperSession& session, const Table& table, const Definitions& after);
    void dismiss(ZooKeeperSession& session, const Table& table);

    Node& node_;
    ZooKeeper& zookeeper_;
    Catalog& catalog_;
    std::mutex membership_mutex_;  // Held while replicas are added and removed.
    std::mutex mutex_;             // Guards these two.
    bool is_stopped_ = false;
    std::map<ObjectId, ReplicaPointer> replicas_;
    FirstRows first_rows_;
};

/// Throws object_not_in_prerequisite_state if no ZooKeeper is configured.
std::shared_ptr<Replicas> replicas_of(Catalog& catalog);

}  // namespace howdah::cluster
