#pragma once
#include <string>
#include <vector>

#include "cluster/replication/replica.h"

namespace howdah::cluster {

/// Keeps other servers from changing a replicated table's parts, or with `definition` from adding any too. It lasts
/// no longer than its session, so whoever relies on it must commit through that one.
class TableLock {
public:
    /// Waits for other holders, and then brings the replica up to date.
    TableLock(Replica& replica, SessionPointer session, Reach reach, const Cancellation& cancellation);
    ~TableLock() { release(); }
    TableLock(const TableLock&) = delete;
    TableLock& operator=(const TableLock&) = delete;

    const SessionPointer& session() const { return session_; }
    Reach reach() const { return reach_; }
    /// Each client's session has one Cancellation, so that tells whose work it is.
    bool is_held_by(const Cancellation& cancellation) const { return &cancellation == holder_; }

    /// A node in ZooKeeper that the holder's write creates as it commits, or empty.
    std::string receipt;

private:
    void take(const std::string& path);
    void release();

    const SessionPointer session_;
    const Reach reach_;
    const Cancellation* const holder_;
    std::vector<std::string> taken_;
};

/// Lets a moment pass before another try at what someone else holds.
void wait_for_holder(const Cancellation& cancellation);

}  // namespace howdah::cluster
