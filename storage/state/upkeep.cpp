#include "storage/state/upkeep.h"

#include <algorithm>
#include <limits>

#include "core/error.h"
#include "storage/rows/folding.h"
#include "storage/state/cancellable_wait.h"
#include "storage/state/merge_job.h"
#include "storage/state/store.h"

namespace howdah {
namespace {

using std::chrono::seconds;

constexpr std::array all_tiers = {Tier::memory, Tier::small, Tier::large};
/// With this much of a table in memory, the background has fallen behind.
constexpr std::uint64_t backlog_parts = 3 * crowd_of_parts;
constexpr std::uint64_t backlog_flushes = 8;
constexpr seconds longest_rest{30};
/// A merge that is too large for the free space is considered again after this long.
constexpr seconds space_recheck{60};

std::size_t index_of(Tier tier) {
    return static_cast<std::size_t>(tier);
}

seconds longer(seconds rest) {
    return std::min(2 * rest + seconds(1), longest_rest);
}

std::set<PartId> damaged_among(const MergePlan& plan, const Cancellation& cancellation) {
    std::set<PartId> damaged;
    for (const StoredPartPtr& part : plan.groups.front()) {
        try {
            if (const DiskPart* files = part->on_disk()) {
                files->verify(cancellation);
            }
        } catch (const Error& error) {
            if (error.state() == SqlState::data_corrupted) {
                damaged.insert(part->id);
            }
        }
    }
    return damaged;
}

}  // namespace

bool Upkeep::TableWork::is_flushing() const {
    return is_folding ||
           std::ranges::any_of(jobs, [](const Job& job) { return job.plan.groups.front().front()->in_memory; });
}

bool Upkeep::TableWork::is_crowded(const TableState& state, std::uint64_t excess) const {
    return state.parts_in_memory >= settled_parts + excess * (1 + settled_parts / 256);
}

void Upkeep::TableWork::cancel_merges() {
    for (Job& job : jobs) {
        if (!job.is_flush) {
            job.cancellation.cancel();
        }
    }
}

Upkeep::Upkeep(Store& store) : store_(store) {
    for (const Tier tier : all_tiers) {
        workers_[index_of(tier)] =
            std::make_unique<BackgroundWorker>("plan merges", [this, tier] { return step(tier); });
    }
    subscription_ = store_.subscribe([this](const Root& root, const PartEvents& events) { notice(root, events); });
    const Lock lock(mutex_);
    store_.root()->tables.for_each([&](ObjectId table, const TableState& /*state*/) { schedule_all(table); });
}

Upkeep::~Upkeep() {
    {
        const Lock lock(mutex_);
        stopping_ = true;
        for (auto& [table, work] : tables_) {
            for (Job& job : work.jobs) {
                job.cancellation.cancel();
            }
        }
    }
    for (const auto& worker : workers_) {
        worker->stop();
    }
    subscription_.reset();
}

Upkeep::Fence Upkeep::fence(ObjectId table, bool flushed, const Cancellation& cancellation) {
    // Made first, so that it is released, and the table reopened, on every way out. It takes the mutex itself.
    auto below = std::make_shared<std::optional<std::uint64_t>>();
    Owner guard(below.get(), [this, table, below](const void* /*pointer*/) {
        const Lock lock(mutex_);
        TableWork& work = tables_[table];
        if (*below) {
            work.fences.erase(work.fences.find(**below));
        }
        work.closed = false;
        changed_.notify_all();
        schedule_all(table);
    });

    Lock lock(mutex_);
    TableWork& work = tables_[table];
    work.closed = true;
    work.cancel_merges();
    wait_until(changed_, lock, cancellation, [&] { return work.is_idle(); });
    if (flushed) {
        flush_now(lock, table);
    }
    RootPtr root = store_.root();
    *below = *work.fences.insert(root->table(table).next_block);
    work.closed = false;
    changed_.notify_all();
    schedule(Tier::memory, table, Clock::now() + seconds(1));
    return {std::move(guard), std::move(root)};
}

void Upkeep::flush(ObjectId table, const Cancellation& cancellation) {
    if (const TableState state = store_.root()->table(table); state.parts_in_memory == 0 && state.recent.empty()) {
        return;
    }
    Lock lock(mutex_);
    wait_until(changed_, lock, cancellation, [&] { return !tables_[table].closed && !tables_[table].is_flushing(); });
    flush_now(lock, table);
}

void Upkeep::keep_pace(const Object& table, const Cancellation& cancellation) {
    const std::uint64_t backlog_bytes = backlog_flushes * flush_bytes();
    const auto is_behind = [&] {
        const TableState state = store_.root()->table(table.id);
        return tables_[table.id].is_crowded(state, backlog_parts) ||
               (table.has_durable_rows() && state.bytes_in_memory > backlog_bytes);
    };
    const TableState latest = store_.root()->table(table.id);
    if (latest.parts_in_memory < backlog_parts && latest.bytes_in_memory <= backlog_bytes) {
        return;
    }
    Lock lock(mutex_);
    wait_until(changed_, lock, cancellation, [&] { return !tables_[table.id].is_flushing() || !is_behind(); });
    if (is_behind() && tables_[table.id].resting_until[index_of(Tier::memory)] <= Clock::now()) {
        tend(lock, Tier::memory, table.id);
    }
}

void Upkeep::flush_now(Lock& lock, ObjectId table) {
    const RootPtr root = store_.root();
    const ObjectPtr object = root->definitions.find(table);
    if (!object || !object->has_durable_rows()) {
        return;
    }
    TableWork& work = tables_[table];
    fold(lock, *object, root->table(table));
    const TableState state = store_.root()->table(table);
    // A replica's merge may have to wait for the very statement that waits for this flush.
    const bool may_merge = work.merges_allowed && !object->is_replicated();
    MergePlan flush = plan_flush(free_runs(table, state), may_merge, Clock::now() < work.flooded_until);
    if (flush.groups.empty()) {
        return;
    }
    run(lock, *object, std::move(flush), true);
    if (store_.root()->table(table).next_block > state.next_block) {
        work.flooded_until = Clock::now() + seconds(1);
    }
}

bool Upkeep::is_fold_due(ObjectId table, const TableState& state) {
    TableWork& work = tables_[table];
    if (state.recent.empty()) {
        work.fold_at.reset();
        return false;
    }
    const Clock::time_point now = Clock::now();
    work.fold_at = work.fold_at.value_or(now + seconds(flush_age));
    if (now >= work.fold_at || state.recent.size() >= most_recent_rows || state.recent.bytes() >= flush_bytes()) {
        return true;
    }
    schedule(Tier::memory, table, *work.fold_at);
    return false;
}

/// Does nothing while anything else works on the table: the end of that work brings another look.
void Upkeep::fold(Lock& lock, const Object& table, const TableState& state) {
    TableWork& work = tables_[table.id];
    if (state.recent.empty() || !work.is_idle() || !work.fences.empty()) {
        return;
    }
    work.is_folding = true;
    lock.unlock();
    const bool succeeded =
        attempt(fmt::format("flush table \"{}\"", table.name), [&] { run_fold(store_, table, state); });
    lock.lock();
    work.is_folding = false;
    work.fold_at.reset();
    work.rest = succeeded ? seconds(0) : longer(work.rest);
    if (!succeeded) {
        work.resting_until.fill(Clock::now() + work.rest);
    }
    changed_.notify_all();
    schedule_all(table.id);
}

void Upkeep::merge(const Object& table, const MergePlan& plan, const Cancellation& cancellation) {
    Owner listing;
    if (const StoredParts& sources = plan.groups.front(); !sources.front()->in_memory) {
        Lock lock(mutex_);
        const auto entry = running_.insert(running_.end(), {table.id, sources, Clock::now()});
        lock.unlock();
        listing = Owner(&*entry, [this, entry](const void* /*merge*/) {
            const Lock removing(mutex_);
            running_.erase(entry);
        });
    }
    run_merge_job(store_, table, plan, cancellation);
}

std::vector<Upkeep::RunningMerge> Upkeep::running_merges() {
    const Lock lock(mutex_);
    return {running_.begin(), running_.end()};
}

void Upkeep::allow_merges(ObjectId table, bool allowed) {
    Lock lock(mutex_);
    tables_[table].merges_allowed = allowed;
    if (allowed) {
        schedule_all(table);
        return;
    }
    tables_[table].cancel_merges();
    changed_.wait(lock, [&] {
        const TableWork& work = tables_[table];
        return work.merges_allowed || std::ranges::all_of(work.jobs, &Job::is_flush);
    });
}

bool Upkeep::allows_merges(ObjectId table) {
    const Lock lock(mutex_);
    return tables_[table].merges_allowed;
}

void Upkeep::lead(ObjectId table, bool leads) {
    const Lock lock(mutex_);
    if (std::exchange(tables_[table].leads, leads) != leads && leads) {
        schedule_all(table);
    }
}

void Upkeep::notice(const Root& root, const PartEvents& events) {
    const Clock::time_point now = Clock::now();
    const Lock lock(mutex_);
    for (const ObjectId table : events.thinned) {
        schedule_all(table);
    }
    for (const ObjectId table : events.written) {
        if (const TableState* state = root.tables.find(table); state && is_fold_due(table, *state)) {
            schedule(Tier::memory, table, now);
        }
    }
    for (const auto& [table, part] : events.added) {
        const TableState* state = root.tables.find(table);
        if (!state) {
            continue;
        }
        if (!part->in_memory) {
            schedule(Tier::small, table, now);
            schedule(Tier::large, table, now + seconds(1));
            continue;
        }
        const bool is_heavy =
            state->bytes_in_memory >= flush_bytes() && root.definitions.find(table)->has_durable_rows();
        const bool is_crowded = tables_[table].is_crowded(*state, crowd_of_parts);
        schedule(Tier::memory, table, is_heavy || is_crowded ? now : now + seconds(flush_age));
    }
}

void Upkeep::schedule(Tier tier, ObjectId table, Clock::time_point time) {
    time = std::max(time, tables_[table].resting_until[index_of(tier)]);
    const auto [entry, is_new] = due_[index_of(tier)].try_emplace(table, time);
    if (is_new || time < entry->second) {
        entry->second = time;
        workers_[index_of(tier)]->wake_by(time);
    }
}

void Upkeep::schedule_all(ObjectId table) {
    for (const Tier tier : all_tiers) {
        schedule(tier, table, Clock::now());
    }
}

Clock::time_point Upkeep::step(Tier tier) {
    Lock lock(mutex_);
    auto& due = due_[index_of(tier)];
    std::vector<ObjectId> ready;
    const Clock::time_point now = Clock::now();
    for (const auto& [table, time] : due) {
        if (time <= now) {
            ready.push_back(table);
        }
    }
    for (const ObjectId table : ready) {
        if (stopping_) {
            return never;
        }
        due.erase(table);
        tend(lock, tier, table);
    }
    const auto soonest = std::ranges::min_element(due, {}, [](const auto& entry) { return entry.second; });
    return soonest == due.end() ? never : soonest->second;
}

void Upkeep::tend(Lock& lock, Tier tier, ObjectId table) {
    const RootPtr root = store_.root();
    const ObjectPtr object = root->definitions.find(table);
    TableWork& work = tables_[table];
    if (!object || !object->format || work.closed) {
        // A table that is not committed yet is absent too, and must keep its STOP MERGES.
        if (!object && work.is_idle() && work.fences.empty() && !work.closed && work.merges_allowed) {
            tables_.erase(table);
        }
        return;
    }
    const TableState state = root->table(table);
    if (work.is_folding || is_fold_due(table, state)) {
        return fold(lock, *object, state);
    }
    MergePlan next = plan(tier, *object, state);
    if (next.groups.empty()) {
        if (tier == Tier::memory && !work.is_flushing()) {
            work.settled_parts = state.parts_in_memory;
        }
        if (next.seconds_to_wait) {
            schedule(tier, table, Clock::now() + seconds(*next.seconds_to_wait));
        }
        return;
    }
    const bool is_flush = tier == Tier::memory && !next.into_memory;
    if (run(lock, *object, std::move(next), is_flush)) {
        work.rest = seconds(0);
    } else {
        work.rest = longer(work.rest);
        work.resting_until[index_of(tier)] = Clock::now() + work.rest;
    }
    schedule(tier, table, Clock::now());
}

MergePlan Upkeep::plan(Tier tier, const Object& table, const TableState& state) {
    const TableWork& work = tables_[table.id];
    const bool may_merge = work.merges_allowed && table.format->merges && (work.leads || !table.is_replicated());
    const std::vector<StoredParts> runs = free_runs(table.id, state);
    const std::int64_t now = current_time();
    const std::uint64_t any_size = std::numeric_limits<std::uint64_t>::max();
    MergePlan flush =
        tier == Tier::memory && table.format->durable ? plan_flush_if_due(runs, may_merge, now) : MergePlan();
    if (!flush.groups.empty() || !may_merge) {
        return flush;
    }
    MergePlan merge = plan_merge(runs, tier, any_size, now);
    if (tier == Tier::memory) {
        return merge.groups.empty() && table.format->durable ? flush : merge;
    }
    if (!merge.groups.empty()) {
        const std::uint64_t affordable = store_.folder().files().free_bytes(store_.folder().path()) / 2;
        if (bytes_of(merge.groups.front()) > affordable) {
            merge = plan_merge(runs, tier, affordable, now);
            merge.seconds_to_wait = space_recheck.count();
        }
    }
    return merge;
}

std::vector<StoredParts> Upkeep::free_runs(ObjectId table, const TableState& state) {
    const TableWork& work = tables_[table];
    std::set<PartId> taken = work.damaged;
    for (const Job& job : work.jobs) {
        for (const StoredParts& group : job.plan.groups) {
            std::ranges::copy(ids_of(group), std::inserter(taken, taken.end()));
        }
    }
    const std::uint64_t first_free_block = work.fences.empty() ? 0 : *work.fences.rbegin();
    return runs_where(by_partition(state.active_parts()), [&](const StoredPart& part) {
        return part.name.min_block >= first_free_block && !taken.contains(part.id);
    });
}

/// Lets go of `lock` while it works. Returns false after a failure that is likely to happen again.
bool Upkeep::run(Lock& lock, const Object& table, MergePlan plan, bool is_flush) {
    TableWork& work = tables_[table.id];
    const auto job = work.jobs.emplace(work.jobs.end());
    job->plan = std::move(plan);
    job->is_flush = is_flush;
    std::set<PartId> damaged;
    lock.unlock();
    const bool succeeded = attempt(fmt::format("{} table \"{}\"", is_flush ? "flush" : "merge", table.name), [&] {
        try {
            merge(table, job->plan, job->cancellation);
        } catch (const Error& error) {
            if (error.state() == SqlState::data_corrupted) {
                damaged = damaged_among(job->plan, job->cancellation);  // Later merges go around them.
            }
            if (error.state() != SqlState::query_canceled && error.state() != SqlState::undefined_table &&
                error.state() != SqlState::serialization_failure) {
                throw;
            }
        }
    });
    lock.lock();
    work.damaged.merge(damaged);
    work.jobs.erase(job);
    changed_.notify_all();
    schedule_all(table.id);
    return succeeded;
}

}  // namespace howdah
