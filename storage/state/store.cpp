#include "storage/state/store.h"

#include <algorithm>
#include <array>
#include <future>
#include <set>

#include "core/memory_limit.h"
#include "storage/state/recovery.h"
#include "storage/state/shared_inserts.h"
#include "storage/state/state_encoding.h"
#include "storage/state/temporary_folders.h"

namespace howdah {
namespace {

/// The log grows by this much, or by twice a checkpoint's size, between checkpoints.
constexpr std::int64_t checkpoint_interval_bytes = 16 << 20;

/// Each gets its own copy, since callers add to the errors that they catch.
void fail_all(const auto& requests, const auto& error) {
    for (auto* request : requests) {
        request->failure = std::make_exception_ptr(error);
    }
}

/// Applies each request whole or, if it fails, not at all. Failures are rare, so one starts the work again without it,
/// and the others can change the new root in place.
Root apply_requests(const auto& requests, const Root& before, PartEvents& events) {
    Root after = before;
    for (auto next = requests.begin(); next != requests.end();) {
        auto& request = **next++;
        try {
            for (const ChangePtr& change : request.failure ? std::span<const ChangePtr>() : request.changes) {
                after.apply(*change, events);
            }
        } catch (const Error& error) {
            request.failure = std::current_exception();
            fail_all(request.passengers, error);
            after = before;
            events = {};
            next = requests.begin();
        }
    }
    return after;
}

/// Has the first of the tiny inserts into each partition add the rows of all, and writes the records of those.
template <typename Request>
void share_parts(std::span<Request* const> group, const Root& root) {
    std::vector<Request*> carriers;
    for (Request* request : group) {
        if (!is_tiny_insert(request->changes)) {
            continue;
        }
        const ChangePtr& insert = request->changes[0];
        const auto carrier = std::ranges::find_if(
            carriers, [&](const Request* earlier) { return can_share_part(*earlier->changes[0], *insert, root); });
        if (carrier == carriers.end()) {
            carriers.push_back(request);
        } else {
            (*carrier)->passengers.push_back(request);
        }
    }
    for (Request* carrier : carriers) {
        if (!carrier->passengers.empty()) {
            std::vector<ChangePtr> inserts = {carrier->changes[0]};
            std::ranges::transform(carrier->passengers, std::back_inserter(inserts),
                                   [](Request* passenger) { return std::exchange(passenger->changes, {})[0]; });
            carrier->shared = share_part(inserts, root);
            carrier->changes = {&carrier->shared, 1};
        }
        carrier->record = encode_changes(carrier->changes);
    }
}

}  // namespace

struct Store::Request {
    std::span<const ChangePtr> changes;
    std::string record;  // A tiny insert's is left to the leader.
    std::exception_ptr failure;
    /// Of the first of the tiny inserts that share a part: the requests of the others, and the change that adds it.
    std::vector<Request*> passengers;
    ChangePtr shared;
    /// Of `commit_later`.
    ChangePtr insert;
    std::function<void(std::exception_ptr)> then;
};

/// Commits that share a sync. The first to come leads, and the others sleep until one call wakes them all.
struct Store::Group {
    std::vector<std::shared_ptr<Request>> requests;
    std::promise<void> turn;  // Kept once the group before it is done with the log.
    std::promise<void> done;
    std::shared_future<void> when_done = done.get_future();
};

Store::Store(FileSystem& files, const Path& folder, const ObjectDecoder& decode_object)
    : folder_(files, folder), retired_(folder_), log_tender_("write a checkpoint", [this] { return tend_log(); }) {
    const UnrefusedMemory unrefused;  // A server must start, even under a lower limit than it last had.
    Recovered recovered = recover(folder_, decode_object);
    log_ = std::move(recovered.log);
    latest_ = {recovered.root, log_->last_sequence()};
    next_object_ = recovered.root->next_object;
    next_part_ = recovered.root->next_part;
    bytes_until_checkpoint_ = checkpoint_interval_bytes - static_cast<std::int64_t>(recovered.replayed_bytes);
    recovered.root->tables.for_each([&](ObjectId table, const TableState& /*state*/) { run_errands(table); });
}

Store::~Store() {
    log_tender_.stop();
    if (has_appended_) {
        // With a frame after it, damage to the last commit cannot be mistaken for a write that a crash tore.
        attempt("close the log", [&] { log_->append({}, Log::Purpose::frees_space); });
    }
}

RootPtr Store::root() const {
    const std::lock_guard lock(latest_mutex_);
    return latest_.root;
}

void Store::set_replicator(std::shared_ptr<Replicator> replicator) {
    const std::lock_guard lock(latest_mutex_);
    replicator_.swap(replicator);
}

std::shared_ptr<Replicator> Store::replicator() const {
    const std::lock_guard lock(latest_mutex_);
    if (!replicator_) {
        throw Error(SqlState::object_not_in_prerequisite_state, "a replicated table is read-only without ZooKeeper")
            .with_hint("Give [zookeeper] hosts in the configuration file.");
    }
    return replicator_;
}

Owner Store::subscribe(Listener listener) {
    std::unique_lock lock(listeners_mutex_);
    const auto entry = listeners_.insert(listeners_.end(), std::move(listener));
    lock.unlock();
    return {&*entry, [this, entry](const void* /*listener*/) {
                const std::lock_guard removing(listeners_mutex_);
                listeners_.erase(entry);
            }};
}

void Store::announce(const Root& root, const PartEvents& events) {
    const std::lock_guard lock(listeners_mutex_);
    for (const Listener& listener : listeners_) {
        attempt("schedule background work", [&] { listener(root, events); });
    }
}

void Store::commit(std::span<const ChangePtr> changes, TemporaryFolders& folders) {
    if (folders.count() > 0) {
        folder_.files().sync_folder(folder_.temporary());
    }
    try {
        submit(changes);
    } catch (const AppendInDoubt&) {
        folders.hand_over(changes);  // Recovery keeps or removes them, as the log decides.
        throw;
    }
    folders.hand_over(changes);
    for (const ChangePtr& change : changes) {
        if (const auto* errand = std::get_if<Errand>(&change->action)) {
            run_errands(change->object);
            if (!root()->definitions.find(change->object)) {
                attempt("remove an unused part", [&] { folder_.files().remove(folder_.temporary(errand->id)); });
            }
        }
    }
}

void Store::commit_later(ChangePtr insert, std::function<void(std::exception_ptr failure)> then) {
    auto request = std::make_shared<Request>(Request{.insert = std::move(insert), .then = std::move(then)});
    request->changes = {&request->insert, 1};
    enqueue(std::move(request));
}

void Store::submit(std::span<const ChangePtr> changes) {
    const auto request = std::make_shared<Request>(
        Request{.changes = changes, .record = is_tiny_insert(changes) ? "" : encode_changes(changes)});
    enqueue(request)->when_done.wait();
    if (request->failure) {
        std::rethrow_exception(request->failure);
    }
}

std::shared_ptr<Store::Group> Store::enqueue(std::shared_ptr<Request> request) {
    std::unique_lock lock(queue_mutex_);
    std::shared_ptr<Group> group = next_group_ ? next_group_ : std::make_shared<Group>();
    group->requests.push_back(std::move(request));
    next_group_ = group;
    if (group->requests.size() == 1) {
        lead(*group, lock);
    }
    return group;
}

void Store::lead(Group& group, std::unique_lock<std::mutex>& queue_lock) {
    // The leader commits for others too, and what they wrote is in memory already.
    const UnrefusedMemory unrefused;
    if (std::exchange(has_leader_, true)) {
        queue_lock.unlock();
        group.turn.get_future().wait();
        queue_lock.lock();
    }
    next_group_.reset();
    queue_lock.unlock();
    std::vector<Request*> requests(group.requests.size());
    std::ranges::transform(group.requests, requests.begin(), &std::shared_ptr<Request>::get);
    commit_group(requests);

    queue_lock.lock();
    const std::shared_ptr<Group> next = next_group_;
    has_leader_ = next != nullptr;
    queue_lock.unlock();
    if (next) {
        next->turn.set_value();
    }
    group.done.set_value();
    for (const Request* request : requests) {
        if (request->then) {
            request->then(request->failure);
        }
    }
}

void Store::commit_group(std::span<Request* const> group) {
    const RootPtr before = root();
    std::shared_ptr<Root> after;
    PartEvents events;
    try {
        share_parts(group, *before);
        after = std::make_shared<Root>(apply_requests(group, *before, events));
        std::string frame;
        for (const Request* request : group) {
            frame += request->failure ? std::string_view() : request->record;
        }
        if (!frame.empty()) {
            log_->append(frame, events.added.empty() && events.written.empty() ? Log::Purpose::frees_space
                                                                               : Log::Purpose::takes_space);
            has_appended_ = true;
            bytes_until_checkpoint_ -= std::ssize(frame);
        }
    } catch (const AppendInDoubt& error) {
        return fail_all(group, error);
    } catch (...) {
        return fail_all(group, current_error());
    }

    // The commit is a fact now. Whatever fails from here on, recovery puts right.
    attempt("arrange the data folder", [&] { settle(*before, *after, events); });
    {
        const std::lock_guard lock(latest_mutex_);
        latest_ = {after, log_->last_sequence()};
    }
    announce(*after, events);
    const std::optional<std::uint64_t> spare = log_->take_spare_request();
    if (spare) {
        spare_wanted_ = *spare;
    }
    if (spare || bytes_until_checkpoint_ <= 0) {
        log_tender_.wake_by(Clock::now());
    }
}

void Store::settle(const Root& before, const Root& after, const PartEvents& events) {
    for (const auto& [table, part] : events.added) {
        if (!part->in_memory && after.definitions.find(table)) {
            attempt("rename a new part", [&] {
                folder_.prepare_table(table);
                part->on_disk()->move_to(folder_.part(table, part->name));
            });
        }
    }
    for (const auto& [table, part] : events.replaced) {
        if (!part->in_memory) {
            const ObjectPtr owner = after.definitions.find(table);
            retired_.add(table, part, owner ? owner->format->old_parts_lifetime : std::chrono::seconds(0));
        }
    }
    for (const auto& [table, part] : events.dropped) {
        if (!part->in_memory) {
            retired_.add(table, part, std::chrono::seconds(0));
        }
    }
    relink(before.definitions, after.definitions, events);
}

void Store::relink(const Definitions& before, const Definitions& after, const PartEvents& events) {
    const std::set<ObjectId> changed(events.redefined.begin(), events.redefined.end());
    // All old links go first, since tables may have swapped names.
    for (const ObjectId id : changed) {
        if (const ObjectPtr old = before.find(id)) {
            if (old->has_durable_rows() && !after.find(id)) {
                retired_.add_table(id);
            }
            folder_.unlink(before, *old);
        }
    }
    for (const ObjectId id : changed) {
        if (const ObjectPtr current = after.find(id)) {
            folder_.link(after, *current);
        }
    }
}

void Store::run_errands(ObjectId table) {
    const TableState state = root()->table(table);
    if (state.errands.empty()) {
        return;
    }
    attempt("update a folder of detached parts", [&] {
        folder_.run_errands(table, state);
        FinishErrands finish;
        state.errands.for_each([&](PartId id, const Errand& /*errand*/) { finish.errands.push_back(id); });
        submit(std::array{std::make_shared<const Change>(Change{table, std::move(finish)})});
    });
}

Clock::time_point Store::tend_log() {
    if (const std::uint64_t room = spare_wanted_.exchange(0); room > 0) {
        attempt("prepare a log segment", [&] { log_->prepare_spare(room); });
    }
    if (bytes_until_checkpoint_ <= 0) {
        checkpoint();
    }
    return never;
}

void Store::checkpoint() {
    const std::lock_guard one_at_a_time(checkpoint_mutex_);
    const UnrefusedMemory unrefused;
    bytes_until_checkpoint_ = checkpoint_interval_bytes;  // Also the delay before another try, should this one fail.
    std::unique_lock lock(latest_mutex_);
    const Checkpoint latest = latest_;
    lock.unlock();
    const auto size = static_cast<std::int64_t>(write_checkpoint(folder_, latest));
    bytes_until_checkpoint_ += std::max<std::int64_t>(0, 2 * size - checkpoint_interval_bytes);
    log_->discard_through(latest.sequence);
}

}  // namespace howdah
