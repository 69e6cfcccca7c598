#pragma once
#include <cstddef>
#include <span>

#include "storage/state/change.h"
#include "storage/state/lock_manager.h"

namespace howdah {
class Cancellation;
class TemporaryFolders;

/// The least number of replicas that must hold an insert.
struct Quorum {
    std::size_t replicas = 0;
    bool is_majority = false;  // In place of a number.
};

/// What stands between a replicated table and the Store, so that all its copies change alike. Thread-safe.
class Replicator {
public:
    virtual ~Replicator() = default;

    /// Comes before a transaction's first local lock on a replicated table, and brings the table up to date. For
    /// `rewrite`, other servers cannot change its parts for as long as the result is held.
    virtual Owner prepare_to_write(ObjectId table, LockMode mode, const Cancellation& cancellation) = 0;

    /// `Store::commit`, for changes of which some concern replicated tables.
    virtual void commit(std::span<const ChangePtr> changes, TemporaryFolders& folders, Quorum quorum,
                        const Cancellation& cancellation) = 0;
};

}  // namespace howdah
