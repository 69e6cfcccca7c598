#include <algorithm>

#include "core/error.h"
#include "core/parallel.h"
#include "storage/state/lock_manager.h"

namespace howdah {

bool LockManager::try_acquire(Holder holder, const LockKey& key, LockMode mode) {
    const std::lock_guard lock(mutex_);
    std::vector<Request>& queue = requests_[key];
    const auto blocks = [&](const Request& other) {
        return other.granted && other.holder != holder && (other.mode == LockMode::define || mode == LockMode::define);
    };
    if (std::ranges::any_of(queue, blocks)) {
        return false;
    }
    queue.push_back({holder, mode, true});
    return true;
}

void LockManager::note_wait(Holder waiter, std::vector<Holder> blockers) {
    const std::lock_guard lock(mutex_);
    if (blockers.empty()) {
        waiting_outside_.erase(waiter);
    } else {
        waiting_outside_[waiter] = std::move(blockers);
    }
}

void LockManager::check_wait(Holder waiter, std::chrono::steady_clock::time_point start,
                             const Cancellation& cancellation) {
    const std::lock_guard lock(mutex_);
    require_prospect(waiter, start, cancellation);
}

void LockManager::require_prospect(Holder waiter, std::chrono::steady_clock::time_point start,
                                   const Cancellation& cancellation) {
    if (waits_for_itself(waiter, Among::granted)) {
        waiting_outside_.erase(waiter);  // So that no other in the circle gives up too.
        throw Error(SqlState::deadlock_detected, "deadlock detected")
            .with_detail("This transaction waits for a lock whose holder waits for this transaction.")
            .with_hint("Retry the transaction. Changing tables in one fixed order avoids deadlocks.");
    }
    if (const auto timeout = cancellation.lock_timeout();
        timeout.count() > 0 && std::chrono::steady_clock::now() - start >= timeout) {
        throw Error(SqlState::lock_not_available, "canceling statement due to lock timeout");
    }
}

}  // namespace howdah
