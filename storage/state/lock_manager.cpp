#include "storage/state/lock_manager.h"

#include <algorithm>

#include "core/error.h"
#include "storage/state/cancellable_wait.h"

namespace howdah {
namespace {

bool in_conflict(LockMode first, LockMode second) {
    return first == LockMode::define || second == LockMode::define ||
           (first == LockMode::rewrite && second == LockMode::rewrite);
}

}  // namespace

void LockManager::acquire(Holder holder, const LockKey& key, LockMode mode, const Cancellation& cancellation) {
    std::unique_lock lock(mutex_);
    const Request request{holder, mode};
    std::vector<Request>& queue = requests_[key];
    if (std::ranges::none_of(queue, [&](const Request& other) { return in_conflict(other.mode, mode); })) {
        queue.push_back({holder, mode, true});
        return;
    }
    const auto start = std::chrono::steady_clock::now();
    queue.push_back(request);
    try {
        waiting_[holder] = key;
        wait_until(changed_, lock, cancellation, [&] {
            // It goes ahead of the queue only where its turn would never come.
            if (blockers_of(holder, Among::granted_and_queued).empty() ||
                (blockers_of(holder, Among::granted).empty() && waits_for_itself(holder, Among::granted_and_queued))) {
                return true;
            }
            require_prospect(holder, start, cancellation);
            return false;
        });
    } catch (...) {
        waiting_.erase(holder);
        remove(key, request);
        throw;
    }
    waiting_.erase(holder);
    std::ranges::find(requests_[key], request)->granted = true;
}

bool LockManager::try_acquire(Holder holder, const LockKey& key, LockMode mode) {
    const std::lock_guard lock(mutex_);
    std::vector<Request>& queue = requests_[key];
    const auto blocks = [&](const Request& other) {
        return other.granted && other.holder != holder && in_conflict(other.mode, mode);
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

std::vector<std::pair<std::string, LockManager::Request>> LockManager::requests_below(ObjectId object) {
    const std::lock_guard lock(mutex_);
    std::vector<std::pair<std::string, Request>> found;
    for (auto entry = requests_.lower_bound({object}); entry != requests_.end() && entry->first.object == object;
         ++entry) {
        const std::vector<Request>& queue = entry->second;
        for (auto request = queue.begin(); request != queue.end(); ++request) {
            if (std::find(queue.begin(), request, *request) == request) {
                found.emplace_back(entry->first.name, *request);
            }
        }
    }
    return found;
}

void LockManager::release(Holder holder, const LockKey& key, LockMode mode) {
    const std::lock_guard lock(mutex_);
    remove(key, {holder, mode, true});
}

void LockManager::remove(const LockKey& key, const Request& request) {
    const auto entry = requests_.find(key);
    entry->second.erase(std::ranges::find(entry->second, request));
    if (entry->second.empty()) {
        requests_.erase(entry);
    } else if (!waiting_.empty()) {
        changed_.notify_all();
    }
}

std::vector<LockManager::Holder> LockManager::blockers_of(Holder waiter, Among among) const {
    const auto waited_for = waiting_.find(waiter);
    if (waited_for == waiting_.end()) {
        const auto outside = waiting_outside_.find(waiter);
        return outside == waiting_outside_.end() ? std::vector<Holder>() : outside->second;
    }
    const std::vector<Request>& queue = requests_.at(waited_for->second);
    const auto own =
        std::ranges::find_if(queue, [&](const Request& each) { return each.holder == waiter && !each.granted; });
    std::vector<Holder> blockers;
    for (auto other = queue.begin(); other != queue.end(); ++other) {
        const bool counts = other->granted || (among == Among::granted_and_queued && other < own);
        if (counts && other->holder != waiter && in_conflict(other->mode, own->mode)) {
            blockers.push_back(other->holder);
        }
    }
    return blockers;
}

bool LockManager::waits_for_itself(Holder waiter, Among among) const {
    std::set<Holder> reached;
    std::vector<Holder> frontier = {waiter};
    while (!frontier.empty() && !reached.contains(waiter)) {
        const Holder next = frontier.back();
        frontier.pop_back();
        for (const Holder blocker : blockers_of(next, among)) {
            if (reached.insert(blocker).second) {
                frontier.push_back(blocker);
            }
        }
    }
    return reached.contains(waiter);
}

}  // namespace howdah
