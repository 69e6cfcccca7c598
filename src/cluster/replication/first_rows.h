#pragma once
#include <functional>
#include <mutex>
#include <set>
#include <span>

#include "cluster/replication/shipment.h"
#include "core/parallel.h"
#include "storage/state/background.h"
#include "storage/state/replicator.h"

namespace howdah::cluster {

/// The rows of replicated tables that are created and filled in one transaction. A replica must exist before it takes
/// rows, so they need a second commit. They are saved before the first, and if the second fails, it is repeated in the
/// background until it succeeds, also after a restart. Thread-safe.
class FirstRows {
public:
    using Commit = std::function<void(std::span<const ChangePtr>, TemporaryFolders&, Quorum, const Cancellation&)>;

    /// `commit` commits changes to replicas that exist.
    FirstRows(Catalog& catalog, Commit commit);
    /// Takes up what an earlier run has left.
    void resume();
    void stop();

    /// Comes before the commit that creates the tables.
    void save(std::span<const Shipment> shipments);
    /// Comes after it. Throws statement_completion_unknown if it has to leave them to the background.
    void commit(std::span<const Shipment> shipments, TemporaryFolders& folders, Quorum quorum,
                const Cancellation& cancellation);

private:
    Clock::time_point repeat_all();
    void repeat(ObjectId table);
    void forget(ObjectId table);

    Catalog& catalog_;
    const Commit commit_;
    Cancellation stopping_;
    std::mutex mutex_;
    std::set<ObjectId> waiting_;  // Guarded by mutex_.
    BackgroundWorker worker_;
};

}  // namespace howdah::cluster
