// PostgreSQL's advisory locks: locks on numbers, whose meaning is the application's.
#pragma once
#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "storage/state/lock_manager.h"

namespace howdah {
class Backends;
class Transaction;
struct SystemTable;

/// As pg_locks shows it.
struct AdvisoryKey {
    ObjectId database = no_object;
    std::uint32_t high = 0;
    std::uint32_t low = 0;
    /// How many numbers it was given as. Keys of one and of two never meet.
    std::uint32_t parts = 1;
};

struct AdvisoryRequest {
    bool is_shared = false;
    /// If true, the lock lasts as the transaction's other locks do. Else it lasts until it is released.
    bool ends_with_transaction = false;
    bool waits = true;
};

/// One session's locks. They are in the same manager as locks on tables and rows, which finds deadlocks among all.
/// Thread-safe.
class AdvisoryLocks {
public:
    AdvisoryLocks() = default;
    AdvisoryLocks(const AdvisoryLocks&) = delete;
    AdvisoryLocks& operator=(const AdvisoryLocks&) = delete;
    ~AdvisoryLocks() { release_all(); }

    /// False if it is taken and the request does not wait. Requires: `transaction` has one address for the session.
    bool acquire(const AdvisoryKey& key, AdvisoryRequest request, Transaction& transaction,
                 const Cancellation& cancellation);
    /// Undoes one `acquire` that outlasts its transaction. False if there was none.
    bool release(const AdvisoryKey& key, bool is_shared);
    void release_all();

    /// Null until it has asked for a lock.
    LockManager::Holder holder() const { return holder_; }

private:
    std::mutex mutex_;
    std::atomic<LockManager::Holder> holder_ = nullptr;
    LockManager* manager_ = nullptr;                  // Guarded by mutex_.
    std::vector<std::pair<LockKey, LockMode>> held_;  // Guarded by mutex_.
};

/// pg_locks.
SystemTable make_locks_table(const Backends& backends);

}  // namespace howdah
