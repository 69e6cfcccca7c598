#include "cluster/replication/table_lock.h"

#include <thread>

namespace howdah::cluster {

void wait_for_holder(const Cancellation& cancellation) {
    cancellation.check();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

TableLock::TableLock(Replica& replica, SessionPointer session, Reach reach, const Cancellation& cancellation)
    : session_(std::move(session)), reach_(reach), holder_(&cancellation) {
    const ReplicaLog log = replica.log(*session_);
    try {
        replica.catch_up(*session_, Reach::definition, cancellation);  // So that others are held up only briefly.
        take(log.lock_path(Reach::parts));
        if (reach == Reach::definition) {
            take(log.lock_path(Reach::definition));
        }
        replica.catch_up(*session_, Reach::definition, cancellation);
    } catch (...) {
        release();
        throw;
    }
}

void TableLock::take(const std::string& path) {
    const Clock::time_point start = Clock::now();
    while (!session_->attempt({Operation::Kind::create_ephemeral, path})) {
        if (const auto timeout = holder_->lock_timeout(); timeout.count() > 0 && Clock::now() > start + timeout) {
            throw Error(SqlState::lock_not_available, "canceling statement due to lock timeout");
        }
        wait_for_holder(*holder_);
    }
    taken_.push_back(path);
}

void TableLock::release() {
    // Should this fail, the session is over, and its nodes go with it.
    for (; !taken_.empty() && session_->is_connected(); taken_.pop_back()) {
        attempt("release a lock in ZooKeeper", [&] { session_->attempt({Operation::Kind::remove, taken_.back()}); });
    }
}

}  // namespace howdah::cluster
