#pragma once
#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "storage/state/background.h"
#include "storage/state/checkpoint.h"
#include "storage/state/retired_parts.h"

namespace howdah {
class Log;
class Replicator;
class TemporaryFolders;

/// The current root of the tree, and the one way to change it. Thread-safe.
class Store {
public:
    /// Recovers or creates the folder.
    Store(FileSystem& files, const Path& folder, const ObjectDecoder& decode_object);
    ~Store();

    DataFolder& folder() { return folder_; }
    const RetiredParts& retired() const { return retired_; }

    /// The latest commit. All of it is durable.
    RootPtr root() const;

    ObjectId new_object_id() { return next_object_++; }
    PartId new_part_id() { return next_part_++; }

    /// Applies `changes` to the latest root, all or none, and returns once that is durable and visible. Commits that
    /// arrive together share one sync. Requires: new parts on disk are finished, and lie in `folders`.
    void commit(std::span<const ChangePtr> changes, TemporaryFolders& folders);

    /// Commits one change that `is_tiny_insert`, and has whichever thread syncs it call `then`. If that is another
    /// thread, this one returns at once, and is spared being put to sleep and woken.
    /// `then` is given the error, or null once the commit is durable and visible. It must neither throw nor wait.
    void commit_later(ChangePtr insert, std::function<void(std::exception_ptr failure)> then);

    /// While there is none, replicated tables are read-only, and `replicator` throws.
    void set_replicator(std::shared_ptr<Replicator> replicator);
    std::shared_ptr<Replicator> replicator() const;

    /// `listener` is told of each commit, on a committing thread, for as long as the result is held.
    using Listener = std::function<void(const Root& root, const PartEvents& events)>;
    Owner subscribe(Listener listener);

    /// Writes the tree and frees the log. This happens by itself as the log grows.
    void checkpoint();

private:
    struct Request;
    struct Group;

    void submit(std::span<const ChangePtr> changes);
    /// Puts the request in the next group, and leads that if it is the first.
    std::shared_ptr<Group> enqueue(std::shared_ptr<Request> request);
    void lead(Group& group, std::unique_lock<std::mutex>& queue_lock);
    void commit_group(std::span<Request* const> group);
    void settle(const Root& before, const Root& after, const PartEvents& events);
    void announce(const Root& root, const PartEvents& events);
    void relink(const Definitions& before, const Definitions& after, const PartEvents& events);
    void run_errands(ObjectId table);
    Clock::time_point tend_log();

    DataFolder folder_;
    std::unique_ptr<Log> log_;
    std::atomic<ObjectId> next_object_;
    std::atomic<PartId> next_part_;
    std::mutex listeners_mutex_;
    std::list<Listener> listeners_;  // Guarded by listeners_mutex_.

    mutable std::mutex latest_mutex_;
    Checkpoint latest_;                       // Guarded by latest_mutex_.
    std::shared_ptr<Replicator> replicator_;  // Guarded by latest_mutex_.

    std::mutex queue_mutex_;
    std::shared_ptr<Group> next_group_;  // Guarded by queue_mutex_. The one that commits can still join.
    bool has_leader_ = false;  // Guarded by queue_mutex_. Only the leader appends to the log and sets latest_.
    bool has_appended_ = false;

    std::mutex checkpoint_mutex_;
    std::atomic<std::int64_t> bytes_until_checkpoint_;
    std::atomic<std::uint64_t> spare_wanted_ = 0;  // The size for the log's next segment.

    RetiredParts retired_;
    BackgroundWorker log_tender_;
};

}  // namespace howdah
