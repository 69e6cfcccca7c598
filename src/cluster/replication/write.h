#pragma once
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cluster/replication/replica_calls.h"
#include "cluster/replication/table_lock.h"
#include "storage/state/replicator.h"

namespace howdah::cluster {

/// One commit that changes replicated tables. It has four steps:
///
/// 1. The changes are staged on every live replica, and saved here.
/// 2. One transaction in ZooKeeper appends an entry to each table's log. That is the commit.
/// 3. This server commits all changes, also those of tables that are not replicated.
/// 4. The other live replicas apply their entries.
class Write {
public:
    /// What it does to one replicated table.
    struct Section {
        ReplicaPointer replica;
        Shipment shipment;
    };

    /// `sections` are in the order of their tables' ids.
    Write(Node& node, ZooKeeper& zookeeper, std::vector<Section> sections, Quorum quorum,
          const Cancellation& cancellation);

    /// `changes` are all of the commit. `unreplicated` are those of them, for other tables, that a crash must not
    /// part from the sections. Throws statement_completion_unknown if it may be committed after all.
    void commit(std::span<const ChangePtr> changes, std::span<const Shipment> unreplicated, TemporaryFolders& folders);

private:
    struct Target : Section {
        Reach reach = Reach::new_rows;
        std::size_t quorum = 0;
        /// By the peer's name. Null for one that has failed.
        std::map<std::string, std::unique_ptr<Delivery>> deliveries;

        std::size_t holders() const;
    };
    using Turns = std::vector<Replica::Turn>;

    void stage(Target& target, const Shipment* shipment);
    void with_each_peer(Target& target, const std::function<void(Delivery&)>& step);
    Turns append(std::span<const ChangePtr> changes, std::span<const Shipment> unreplicated);
    Turns take_turns();
    void validate(std::span<const ChangePtr> changes) const;
    void save(std::span<const Shipment> unreplicated);
    Membership as_author(const Replica::Turn& turn) const;
    std::vector<Operation> operations_for(const Target& target, const Replica::Turn& turn) const;
    void set_doubt(bool is_in_doubt) const;
    bool try_append(Turns& turns);
    void commit_here(std::span<const ChangePtr> changes, const Turns& turns, TemporaryFolders& folders);
    void announce(bool is_committed);

    Node& node_;
    const Cancellation& cancellation_;
    const std::string id_;
    std::vector<std::string> receipts_;
    SessionPointer session_;
    std::vector<Target> targets_;
};

}  // namespace howdah::cluster
