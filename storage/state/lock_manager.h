#pragma once
#include <chrono>
#include <compare>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "storage/state/object.h"

namespace howdah {
class Cancellation;

/// Each mode allows what those before it allow. Readers take no lock.
enum class LockMode : std::uint8_t {
    insert,   // Adds rows. It waits only for `define`.
    rewrite,  // Removes or replaces parts. One at a time, beside inserts.
    define,   // Drops or renames the object, or changes what an insert into it must do. Alone.
};

/// An object, or with a `name` that name below the object, whether or not anything has it yet.
struct LockKey {
    ObjectId object = no_object;
    std::string name;
    auto operator<=>(const LockKey&) const = default;
};

/// Grants locks in the order they were asked for. Thread-safe.
class LockManager {
public:
    /// Any address that stands for one transaction.
    using Holder = const void*;

    struct Request {
        Holder holder = nullptr;
        LockMode mode = LockMode::insert;
        bool granted = false;
        bool operator==(const Request&) const = default;
    };

    /// Waits for the lock. Throws query_canceled, lock_not_available past the lock timeout, or deadlock_detected if
    /// waiting would never end.
    void acquire(Holder holder, const LockKey& key, LockMode mode, const Cancellation& cancellation);
    /// The same, but false at once where that would wait for a holder.
    bool try_acquire(Holder holder, const LockKey& key, LockMode mode);
    /// Undoes one `acquire`.
    void release(Holder holder, const LockKey& key, LockMode mode);

    /// Says whom `waiter` waits for outside this manager, as for a row. None, once it waits no more.
    void note_wait(Holder waiter, std::vector<Holder> blockers);
    /// Throws as `acquire` does, if such a wait is part of a deadlock or has lasted too long.
    void check_wait(Holder waiter, std::chrono::steady_clock::time_point start, const Cancellation& cancellation);

    /// The requests for names below `object`, each with its name. One that is granted several times is listed once.
    std::vector<std::pair<std::string, Request>> requests_below(ObjectId object);

private:
    enum class Among : std::uint8_t { granted, granted_and_queued };

    std::vector<Holder> blockers_of(Holder waiter, Among among) const;
    bool waits_for_itself(Holder waiter, Among among) const;
    void require_prospect(Holder waiter, std::chrono::steady_clock::time_point start, const Cancellation& cancellation);
    void remove(const LockKey& key, const Request& request);

    std::mutex mutex_;
    std::condition_variable changed_;
    std::map<LockKey, std::vector<Request>> requests_;  // Oldest first.
    std::map<Holder, LockKey> waiting_;
    std::map<Holder, std::vector<Holder>> waiting_outside_;
};

}  // namespace howdah
