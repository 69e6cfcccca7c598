// What the replicas of one table keep in ZooKeeper, below their path:
//
//     shape                  the columns and keys, which a new replica must have too
//     origin                 who created the path, and the position at which its log began
//     log                    the last position
//     log/POSITION           the latest entries. Each names a write, whose rows travel between the replicas
//     replicas/NAME          the replica's address, and its own last write
//     live/ADDRESS,NAME      ephemeral: a replica that writers wait for
//     dropped/NAME           what `replicas/NAME` held when SYSTEM DROP REPLICA removed it
//     rewriting              ephemeral: only its holder may change parts
//     altering               ephemeral: only its holder may add parts
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "catalog/definitions.h"
#include "cluster/configuration.h"
#include "cluster/zookeeper/session.h"

namespace howdah::cluster {

/// How much a write changes. Each includes those before it.
enum class Reach : std::uint8_t { new_rows, parts, definition };

struct LogEntry {
    std::string write;  // Unique.
    std::string author;
    Reach reach = Reach::new_rows;
    bool is_merge = false;
    std::int64_t time = 0;
};

struct LogHead {
    std::uint64_t position = 0;
    std::int32_t version = 0;
};

/// What `replicas/NAME` holds.
struct Membership {
    Address address;
    std::uint64_t last_position = 0;
    std::string last_write;
    /// The ids of the receipts that commit with that write.
    std::vector<std::string> last_receipts;
    /// A replica's writes go through only at the version that it knows.
    std::int32_t version = 0;
};

struct LiveReplica {
    std::string name;
    Address address;
};

/// Who registers a replica.
struct Applicant {
    Address address;
    std::string shape;
    std::string user;
    bool is_superuser = false;
    /// That of the rows that it has already.
    std::uint64_t position = 0;
};

/// One replica's view of it, in one session. Cheap to make.
class ReplicaLog {
public:
    ReplicaLog(ZooKeeperSession& session, Replication replication)
        : session_(session), path_(std::move(replication.path)), name_(std::move(replication.replica)) {}

    /// Creates the path if it is the first. Throws if the name is taken or the others differ from it.
    void add_replica(const Applicant& applicant);
    /// The path goes with its last replica. With `may_return`, the replica can be added again with its rows.
    void remove_replica(bool may_return = false);
    std::optional<Membership> membership() { return membership_in("replicas"); }
    /// That of a replica which may return.
    std::optional<Membership> former_membership() { return membership_in("dropped"); }
    std::vector<std::string> replica_names();

    /// Makes sure that no write of this replica that is still on its way gets through. Throws if it is no member.
    Membership shut_out_earlier_writes(const Address& address);
    void go_live(const Address& address);
    void leave(const Address& address);
    /// In an order that all replicas agree on, this one included.
    std::vector<LiveReplica> live_replicas();

    /// Throws if the path has gone.
    LogHead head();
    /// Nothing if it has been trimmed.
    std::optional<LogEntry> entry(std::uint64_t position);
    /// The steps that put an entry after `head`, and trim the log. They fail if the log or `member` has changed.
    /// The first is the one that stores `member`, which has the entry as its last write.
    std::vector<Operation> appending(const LogHead& head, const Membership& member, const LogEntry& entry) const;
    Operation reshaping(std::string shape) const;

    /// The node that keeps others from changes of this reach. Requires: it is beyond `new_rows`.
    std::string lock_path(Reach reach) const;
    Error not_a_member() const;

private:
    std::string below(std::string_view child) const;
    std::string live_path(const Address& address) const;
    std::optional<Membership> membership_in(std::string_view folder);
    void check_applicant(const Applicant& applicant, const std::string& shape);
    std::vector<Operation> founding(const Applicant& applicant) const;

    ZooKeeperSession& session_;
    std::string path_;
    std::string name_;
};

/// All that replicas must have in common, as text.
std::string shape_of(const TableDefinition& table);

}  // namespace howdah::cluster
