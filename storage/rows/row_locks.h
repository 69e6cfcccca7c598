#pragma once
#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "storage/state/lock_manager.h"

namespace howdah {

/// PostgreSQL's four, weakest first. The first conflicts only with the last, and the first two not with each other.
enum class RowLockMode : std::uint8_t { key_share, share, no_key_update, update };

struct RowLock {
    /// A hash that stands for a row, or for a key of a unique index. If two share one, somebody waits in vain.
    std::uint64_t subject = 0;
    RowLockMode mode = RowLockMode::update;
};

/// The locks on rows and keys. A lock that comes free is handed to whoever has waited longest. Thread-safe.
class RowLocks {
public:
    using Holder = LockManager::Holder;
    enum class Result : std::uint8_t { granted, held_already, busy };

    /// Deadlocks may pass through the locks of `tables`, so it is told of long waits.
    explicit RowLocks(LockManager& tables) : tables_(tables) {}

    /// Unless it `waits`, the result may be `busy`. Throws as `LockManager::acquire` does.
    Result acquire(Holder holder, RowLock wanted, bool waits, const Cancellation& cancellation);
    /// Requires: each was granted.
    void release(Holder holder, std::span<const RowLock> locks);

private:
    struct Grant {
        Holder holder = nullptr;
        RowLockMode mode = RowLockMode::update;
    };
    struct Waiter {
        Holder holder = nullptr;
        RowLock wanted;
        bool is_granted = false;
        bool is_noted = false;  // Whether `tables_` knows of it.
        std::condition_variable woken;
    };

    std::vector<Holder> blockers_of(Holder holder, RowLock wanted) const;
    void wait(std::unique_lock<std::mutex>& lock, Waiter& waiter, const Cancellation& cancellation);
    void serve(Waiter& waiter);

    LockManager& tables_;
    std::mutex mutex_;  // Guards the rest.
    std::unordered_multimap<std::uint64_t, Grant> grants_;
    std::list<Waiter> waiters_;  // Oldest first.
};

}  // namespace howdah
