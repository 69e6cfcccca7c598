#pragma once
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "cluster/replication/replica_log.h"
#include "cluster/replication/saved_write.h"
#include "cluster/zookeeper/zookeeper.h"
#include "core/parallel.h"

namespace howdah::cluster {
class Node;
class TableLock;

/// This server's copy of a replicated table. It applies the log's entries in their order: when a writer asks it to,
/// before it writes itself, and every second. Thread-safe.
class Replica {
public:
    Replica(Node& node, ZooKeeper& zookeeper, const Table& table);
    /// Ends its background work, and stops counting as live.
    void stop();

    ObjectId table_id() const { return table_; }
    const Replication& replication() const { return replication_; }
    ReplicaLog log(ZooKeeperSession& session) const { return {session, replication_}; }
    /// Throws undefined_table if it has been dropped.
    TablePtr table() const;
    /// The last entry that it holds.
    std::uint64_t position() const;

    /// While this is held, nothing else applies or appends an entry here.
    struct Turn {
        std::unique_lock<std::timed_mutex> lock;
        LogHead head;
        /// Whoever appends keeps it true. Resetting it makes the replica join anew.
        std::optional<Membership>& member;
    };
    /// Applies all entries. Those beyond `new_rows` wait for merges, and definitions for the table's lock; so a caller
    /// who is either must not have them `allowed`, and gets serialization_failure instead.
    Turn catch_up(ZooKeeperSession& session, Reach allowed, const Cancellation& cancellation);
    /// Whether it is live, and holds all that has been committed. It asks ZooKeeper, and waits for nothing else.
    bool is_up_to_date(ZooKeeperSession& session);
    /// False if it has missed writes and cannot make up for that at once.
    bool is_current();
    /// Those of its own last write that ZooKeeper has. No earlier write of unknown outcome can get through afterwards.
    std::vector<std::string> last_receipts(const Cancellation& cancellation);
    /// Notes whether ZooKeeper may have committed a write of its own that this server has not. Requires: the turn.
    void doubt_own_write(bool is_in_doubt) { may_lack_own_write_ = is_in_doubt; }
    /// Commits such a write, whose receipts and rows for other tables would be lost with the replica. It needs no other
    /// replica, and ZooKeeper only while there is doubt.
    void finish_own_write(const Cancellation& cancellation);

    /// Keeps another replica's write until its entry appears.
    void stage(const std::string& write, std::shared_ptr<Parcel> parcel);
    void unstage(const std::string& write);
    SavedWrite& saved_write() { return saved_; }

    /// The one that this server holds, for anybody. Null if it has none.
    std::shared_ptr<TableLock> held_lock() const;
    /// The one that this holder has already, or else a new one.
    std::shared_ptr<TableLock> lock(Reach reach, const Cancellation& holder);

    /// Checks all parts against their checksums, which makes `repair` see their damage.
    void verify(const Cancellation& cancellation) const;
    /// Fetches anew the parts that are known to be damaged.
    void repair(ZooKeeperSession& session, const Cancellation& cancellation);
    /// Makes the background `verify` and `repair` soon.
    void suspect_damage();

    struct Status {
        bool is_live = false;
        bool is_leader = false;
        /// Why the background could not catch up the last time that it tried. Empty if it could.
        std::string last_error;
    };
    Status status() const;

private:
    /// What takes the table from one position to a later one.
    struct Step {
        std::uint64_t from = 0;
        std::uint64_t to = 0;
        std::shared_ptr<Parcel> parcel;
        /// The rest of a write of its own that it had not committed.
        std::vector<std::shared_ptr<Parcel>> unreplicated;
    };
    struct Staged {
        std::shared_ptr<Parcel> parcel;
        Clock::time_point since;
    };

    std::unique_lock<std::timed_mutex> take_turn(const Cancellation& cancellation);
    /// Requires: the turn.
    const Membership& join(ZooKeeperSession& session);
    Membership present_or_former_membership();
    std::optional<Reach> apply_entries(ReplicaLog& log, const LogHead& head, Reach cleared,
                                       const Cancellation& cancellation);
    std::optional<Step> saved_step(const Membership& member);
    Step find_step(ReplicaLog& log, const Cancellation& cancellation);
    Step fetch_step(ReplicaLog& log, std::uint64_t least_position, const Cancellation& cancellation);
    void apply(const Step& step, const Membership& member);
    Owner clear_way(Reach reach, const Cancellation& cancellation) const;
    Clock::time_point tend();
    void forget_old_stagings();

    Node& node_;
    ZooKeeper& zookeeper_;
    Catalog& catalog_;
    const ObjectId table_;
    const Replication replication_;
    const Address address_;

    std::timed_mutex turn_;  // Guards these four.
    SavedWrite saved_;
    std::optional<Membership> member_;
    std::uint64_t member_session_ = 0;
    std::optional<Step> next_step_;

    std::atomic<std::uint64_t> live_session_ = 0;
    std::atomic<std::uint64_t> highest_head_ = 0;
    std::atomic<bool> suspects_damage_ = false;
    std::atomic<bool> may_lack_own_write_ = true;
    mutable std::mutex mutex_;  // Guards these three.
    std::weak_ptr<TableLock> lock_;
    std::map<std::string, Staged> staged_;
    Status status_;

    Cancellation stopping_;
    BackgroundWorker worker_;
};

using ReplicaPointer = std::shared_ptr<Replica>;

}  // namespace howdah::cluster
