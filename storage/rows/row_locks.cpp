#include "storage/rows/row_locks.h"

#include <algorithm>
#include <chrono>

#include "core/error.h"
#include "core/parallel.h"

namespace howdah {
namespace {

/// How often a waiter looks for deadlocks and cancellations. Most waits are over before the first look.
constexpr std::chrono::milliseconds look_interval{50};

bool in_conflict(RowLockMode first, RowLockMode second) {
    return static_cast<int>(first) + static_cast<int>(second) >= static_cast<int>(RowLockMode::update);
}

}  // namespace

RowLocks::Result RowLocks::acquire(Holder holder, RowLock wanted, bool waits, const Cancellation& cancellation) {
    std::unique_lock lock(mutex_);
    const auto [begin, end] = grants_.equal_range(wanted.subject);
    const auto covers = [&](const auto& entry) {
        return entry.second.holder == holder && entry.second.mode >= wanted.mode;
    };
    if (std::any_of(begin, end, covers)) {
        return Result::held_already;
    }
    if (begin == end || blockers_of(holder, wanted).empty()) {
        grants_.emplace(wanted.subject, Grant{holder, wanted.mode});
        return Result::granted;
    }
    if (!waits) {
        return Result::busy;
    }
    const auto waiter = waiters_.emplace(waiters_.end());
    waiter->holder = holder;
    waiter->wanted = wanted;
    try {
        wait(lock, *waiter, cancellation);
    } catch (...) {
        tables_.note_wait(holder, {});
        waiters_.erase(waiter);
        throw;
    }
    waiters_.erase(waiter);
    return Result::granted;
}

void RowLocks::wait(std::unique_lock<std::mutex>& lock, Waiter& waiter, const Cancellation& cancellation) {
    const auto start = std::chrono::steady_clock::now();
    while (!waiter.woken.wait_for(lock, look_interval, [&] { return waiter.is_granted; })) {
        cancellation.check();
        waiter.is_noted = true;
        tables_.note_wait(waiter.holder, blockers_of(waiter.holder, waiter.wanted));
        tables_.check_wait(waiter.holder, start, cancellation);
    }
}

void RowLocks::release(Holder holder, std::span<const RowLock> locks) {
    const std::lock_guard lock(mutex_);
    for (const RowLock& held : locks) {
        const auto [begin, end] = grants_.equal_range(held.subject);
        grants_.erase(std::find_if(begin, end, [&](const auto& entry) {
            return entry.second.holder == holder && entry.second.mode == held.mode;
        }));
    }
    for (Waiter& waiter : waiters_) {
        if (!waiter.is_granted) {
            serve(waiter);
        }
    }
}

void RowLocks::serve(Waiter& waiter) {
    std::vector<Holder> blockers = blockers_of(waiter.holder, waiter.wanted);
    if (blockers.empty()) {
        grants_.emplace(waiter.wanted.subject, Grant{waiter.holder, waiter.wanted.mode});
        waiter.is_granted = true;
        waiter.woken.notify_one();
    }
    if (waiter.is_noted) {
        tables_.note_wait(waiter.holder, std::move(blockers));
    }
}

std::vector<RowLocks::Holder> RowLocks::blockers_of(Holder holder, RowLock wanted) const {
    std::vector<Holder> blockers;
    for (auto [entry, end] = grants_.equal_range(wanted.subject); entry != end; ++entry) {
        if (entry->second.holder != holder && in_conflict(entry->second.mode, wanted.mode)) {
            blockers.push_back(entry->second.holder);
        }
    }
    return blockers;
}

}  // namespace howdah
