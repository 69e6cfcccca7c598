#pragma once
#include <array>
#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "core/parallel.h"
#include "storage/state/background.h"
#include "storage/state/merge_policy.h"
#include "storage/state/root.h"

namespace howdah {
class Store;

/// Runs flushes and merges, and keeps them from replacing a part that anything else is replacing. Thread-safe.
class Upkeep {
public:
    explicit Upkeep(Store& store);
    /// Cancels what is running.
    ~Upkeep();

    /// The parts that a table has in `root` stay as they are for as long as `guard` is held.
    /// Later ones are flushed and merged as usual.
    struct Fence {
        Owner guard;
        RootPtr root;
    };
    /// Cancels the table's merges, and flushes it if `flushed`. Requires: the caller has the table's `rewrite` lock.
    Fence fence(ObjectId table, bool flushed, const Cancellation& cancellation);

    /// Moves the table's recent rows and in-memory parts to disk, but for fenced ones. If that fails, they stay where
    /// they are.
    void flush(ObjectId table, const Cancellation& cancellation);

    /// Called before an insert. If in-memory parts come faster than they are merged or flushed, it lends a hand, which
    /// bounds their number and size however the threads are scheduled.
    void keep_pace(const Object& table, const Cancellation& cancellation);

    /// Carries out a merge on this thread, and lists it meanwhile. Requires: the caller has fenced its parts.
    void merge(const Object& table, const MergePlan& plan, const Cancellation& cancellation);

    struct RunningMerge {
        ObjectId table = no_object;
        StoredParts sources;
        Clock::time_point started;
    };
    std::vector<RunningMerge> running_merges();

    /// Forbidding cancels those that are running.
    void allow_merges(ObjectId table, bool allowed);
    bool allows_merges(ObjectId table);
    /// Says whether this is the replica that starts a replicated table's merges. At first it is not.
    void lead(ObjectId table, bool leads);

private:
    using Lock = std::unique_lock<std::mutex>;
    static constexpr std::size_t tiers = 3;

    struct Job {
        MergePlan plan;
        bool is_flush = false;
        Cancellation cancellation;
    };

    struct TableWork {
        std::list<Job> jobs;
        std::multiset<std::uint64_t> fences;  // Each guards the blocks below it.
        bool closed = false;                  // No job may start, since a fence is going up.
        bool merges_allowed = true;
        /// A fold masks rows of any part, so it runs alone.
        bool is_folding = false;
        /// When its recent rows have waited long enough. Unset until they are first noticed.
        std::optional<Clock::time_point> fold_at;
        bool leads = false;
        std::set<PartId> damaged;
        /// The in-memory parts that there were when a look last found nothing to do about them.
        std::uint64_t settled_parts = 0;
        /// Set for a moment when inserts arrive during a flush that a statement waits for.
        Clock::time_point flooded_until;
        std::array<Clock::time_point, tiers> resting_until{};
        std::chrono::seconds rest{0};  // Grows with each failure in a row.

        bool is_idle() const { return jobs.empty() && !is_folding; }
        /// Whether a flush or a merge of in-memory parts is running.
        bool is_flushing() const;
        /// Whether `state` has `excess` in-memory parts beyond the settled ones; more, if those are many.
        bool is_crowded(const TableState& state, std::uint64_t excess) const;
        void cancel_merges();
    };

    void notice(const Root& root, const PartEvents& events);
    void schedule(Tier tier, ObjectId table, Clock::time_point time);
    void schedule_all(ObjectId table);
    Clock::time_point step(Tier tier);
    void tend(Lock& lock, Tier tier, ObjectId table);
    MergePlan plan(Tier tier, const Object& table, const TableState& state);
    std::vector<StoredParts> free_runs(ObjectId table, const TableState& state);
    bool is_fold_due(ObjectId table, const TableState& state);
    void fold(Lock& lock, const Object& table, const TableState& state);
    void flush_now(Lock& lock, ObjectId table);
    bool run(Lock& lock, const Object& table, MergePlan plan, bool is_flush);

    Store& store_;
    std::mutex mutex_;  // Guards the rest.
    std::condition_variable changed_;
    bool stopping_ = false;
    std::list<RunningMerge> running_;
    std::map<ObjectId, TableWork> tables_;
    /// For each tier, when to look at each table next. Tables with nothing in prospect are absent.
    std::array<std::map<ObjectId, Clock::time_point>, tiers> due_;
    std::array<std::unique_ptr<BackgroundWorker>, tiers> workers_;
    Owner subscription_;
};

}  // namespace howdah
