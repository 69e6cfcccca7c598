#include "cluster/replication/replica.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "cluster/node.h"
#include "cluster/receipts.h"
#include "cluster/replication/cloning.h"
#include "cluster/replication/table_lock.h"
#include "storage/state/store.h"
#include "storage/state/temporary_folders.h"
#include "storage/state/upkeep.h"

namespace howdah::cluster {
namespace {

using namespace std::chrono_literals;

constexpr auto tending_interval = 1s;
constexpr auto retry_interval = 300ms;
/// A staged write is only a head start: without it, the replica copies the parts from the writer.
constexpr auto staging_lifetime = 5min;

/// What only this server was to commit with a replicated write, unless its table has moved on since.
std::vector<ChangePtr> unreplicated_changes(const Parcel& parcel, const Root& root) {
    const Table& saved = *parcel.shipment().table;
    std::vector<ChangePtr> changes;
    attempt(fmt::format("finish a write to table \"{}\"", saved.name), [&] {
        const auto table = std::static_pointer_cast<const Table>(root.definitions.find(saved.id));
        if (!table || differ_in_definition(*table, saved)) {
            throw Error(SqlState::serialization_failure, "it has been altered or dropped");
        }
        changes = parcel.changes_for(*table, root.table(table->id));
    });
    return changes;
}

/// The changes that make the receipts of the replica's last write lasting ones.
std::vector<ChangePtr> keeping_receipts(Store& store, const Membership& member) {
    std::vector<ChangePtr> changes;
    for (const std::string& id : member.last_receipts) {
        if (ChangePtr receipt = add_lasting_receipt(store, id)) {
            changes.push_back(std::move(receipt));
        }
    }
    return changes;
}

}  // namespace

Replica::Replica(Node& node, ZooKeeper& zookeeper, const Table& table)
    : node_(node),
      zookeeper_(zookeeper),
      catalog_(node.catalog()),
      table_(table.id),
      replication_(table.definition.replication.value()),
      address_(node.address()),
      saved_(catalog_, table_),
      worker_("tend a replica", [this] { return tend(); }) {
    worker_.wake_by(Clock::now());
}

void Replica::stop() {
    stopping_.cancel();
    worker_.stop();
    catalog_.upkeep().lead(table_, false);
    if (zookeeper_.is_connected()) {
        attempt("tell ZooKeeper that a replica has stopped",
                [&] { log(*zookeeper_.session_at_hand()).leave(address_); });
    }
}

TablePtr Replica::table() const {
    if (const ObjectPtr table = catalog_.store().root()->definitions.find(table_)) {
        return std::static_pointer_cast<const Table>(table);
    }
    throw Error(SqlState::undefined_table, R"(replica "{}" of "{}" has been dropped)", replication_.replica,
                replication_.path);
}

std::uint64_t Replica::position() const {
    return catalog_.store().root()->table(table_).position;
}

std::unique_lock<std::timed_mutex> Replica::take_turn(const Cancellation& cancellation) {
    std::unique_lock lock(turn_, std::defer_lock);
    do {
        cancellation.check();
    } while (!lock.try_lock_for(50ms));
    return lock;
}

const Membership& Replica::join(ZooKeeperSession& session) {
    if (!member_ || member_session_ != session.number()) {
        live_session_ = 0;
        member_ = log(session).shut_out_earlier_writes(address_);
        member_session_ = session.number();
        may_lack_own_write_ = member_.value().last_position > position();
    }
    return member_.value();
}

Membership Replica::present_or_former_membership() {
    const SessionPointer session = zookeeper_.session();
    ReplicaLog log = this->log(*session);
    return log.membership() ? join(*session) : log.former_membership().value_or(Membership());
}

std::vector<std::string> Replica::last_receipts(const Cancellation& cancellation) {
    const std::unique_lock lock = take_turn(cancellation);
    return present_or_former_membership().last_receipts;
}

void Replica::finish_own_write(const Cancellation& cancellation) {
    if (!may_lack_own_write_) {
        return;  // Without the turn, which a long fetch may hold.
    }
    const std::unique_lock lock = take_turn(cancellation);
    const Membership member = present_or_former_membership();
    if (member.last_position <= position()) {
        return;
    }
    // Only an insert comes with rows for other tables.
    if (const auto step = saved_step(member); step && step->parcel->shipment().reach(*table()) == Reach::new_rows) {
        apply(*step, member);
    } else if (const std::vector<ChangePtr> receipts = keeping_receipts(catalog_.store(), member); !receipts.empty()) {
        TemporaryFolders none(catalog_.store());
        catalog_.store().commit(receipts, none);
    }
}

Replica::Turn Replica::catch_up(ZooKeeperSession& session, Reach allowed, const Cancellation& cancellation) {
    ReplicaLog log = this->log(session);
    Reach cleared = Reach::new_rows;
    for (Owner way;;) {
        std::unique_lock lock = take_turn(cancellation);
        join(session);
        const LogHead head = log.head();
        highest_head_ = head.position;
        if (position() > head.position) {
            throw log.not_a_member().with_detail("Its log has fallen back behind what the table holds.");
        }
        if (const std::optional<Reach> needed = apply_entries(log, head, cleared, cancellation)) {
            if (*needed > allowed) {
                worker_.wake_by(Clock::now());
                throw Error(SqlState::serialization_failure, "table \"{}\" was changed on another replica",
                            table()->name)
                    .with_hint("Retry the transaction.");
            }
            lock.unlock();
            way.reset();
            way = clear_way(*needed, cancellation);
            cleared = *needed;
        } else if (live_session_ != session.number()) {
            // Writers wait for it from now on, and the next round has what they wrote until now.
            log.go_live(address_);
            live_session_ = session.number();
        } else {
            return {std::move(lock), head, member_};
        }
    }
}

/// Gives the reach of the first step for which the way is not `cleared`, if there is one.
std::optional<Reach> Replica::apply_entries(ReplicaLog& log, const LogHead& head, Reach cleared,
                                            const Cancellation& cancellation) {
    while (position() < head.position) {
        if (!next_step_ || next_step_->from != position()) {
            next_step_ = find_step(log, cancellation);
        }
        if (const Reach reach = next_step_->parcel->shipment().reach(*table()); reach > cleared) {
            return reach;
        }
        const Step step = std::exchange(next_step_, std::nullopt).value();
        apply(step, member_.value());
        if (step.to > head.position) {
            return cleared;  // Another replica was further on than this head, so it takes another round.
        }
    }
    return std::nullopt;
}

/// Nothing unless the next entry is the replica's own, and that write is saved.
std::optional<Replica::Step> Replica::saved_step(const Membership& member) {
    const std::uint64_t from = position();
    if (member.last_position == from + 1) {
        if (std::vector<std::shared_ptr<Parcel>> parcels = saved_.load(member.last_write); !parcels.empty()) {
            return Step{from, from + 1, parcels.front(), {parcels.begin() + 1, parcels.end()}};
        }
    }
    return std::nullopt;
}

Replica::Step Replica::find_step(ReplicaLog& log, const Cancellation& cancellation) {
    if (std::optional<Step> own = saved_step(member_.value())) {
        return std::move(*own);
    }
    const std::uint64_t from = position();
    if (const std::optional<LogEntry> entry = log.entry(from + 1)) {
        const std::lock_guard lock(mutex_);
        if (auto staged = staged_.extract(entry->write)) {
            return {from, from + 1, std::move(staged.mapped().parcel)};
        }
    }
    return fetch_step(log, from + 1, cancellation);
}

Replica::Step Replica::fetch_step(ReplicaLog& log, std::uint64_t least_position, const Cancellation& cancellation) {
    std::string failure = "No other replica is live.";
    for (const LiveReplica& source : log.live_replicas()) {
        try {
            if (source.name != replication_.replica) {
                auto parcel = fetch_clone(node_, *this, source, least_position, cancellation);
                return {position(), std::get<Advance>(parcel->shipment().changes.back()->action).position, parcel};
            }
        } catch (const Error& error) {
            cancellation.check();
            failure = fmt::format("Replica \"{}\": {}.", source.name, error.message());
        }
    }
    throw Error(SqlState::connection_failure, "table \"{}\" lacks parts that no live replica can give", table()->name)
        .with_detail("{}", failure)
        .with_hint("Start the replica that took the last writes.");
}

void Replica::apply(const Step& step, const Membership& member) {
    Store& store = catalog_.store();
    const RootPtr root = store.root();
    std::vector<ChangePtr> changes = step.parcel->changes_for(*table(), root->table(table_));
    make_room_for_parts(store, table_, changes);
    changes.push_back(std::make_shared<const Change>(Change{table_, Advance{step.to}}));
    for (const std::shared_ptr<Parcel>& parcel : step.unreplicated) {
        std::ranges::move(unreplicated_changes(*parcel, *root), std::back_inserter(changes));
    }
    const bool has_own_write = step.from < member.last_position && member.last_position <= step.to;
    if (has_own_write) {
        std::ranges::move(keeping_receipts(store, member), std::back_inserter(changes));
    }
    store.commit(changes, step.parcel->folders());
    if (has_own_write) {
        may_lack_own_write_ = false;
        saved_.release();
    }
}

/// Keeps local work from getting in the way of steps of this reach.
Owner Replica::clear_way(Reach reach, const Cancellation& cancellation) const {
    if (reach == Reach::definition) {
        auto holder = std::make_shared<Transaction>(catalog_, cancellation);
        holder->lock_table(table_, LockMode::define);
        return holder;
    }
    return reach == Reach::parts ? catalog_.upkeep().fence(table_, false, cancellation).guard : nullptr;
}

bool Replica::is_up_to_date(ZooKeeperSession& session) {
    const std::uint64_t head = highest_head_ = log(session).head().position;
    return position() >= head && live_session_ == session.number();
}

bool Replica::is_current() {
    try {
        const SessionPointer session = zookeeper_.session_at_hand();
        if (!is_up_to_date(*session)) {
            // A live one is behind only by writes that are under way.
            Cancellation patience;
            patience.restart(live_session_ == session->number() ? 3s : 500ms);
            catch_up(*session, Reach::parts, patience);
        }
        return true;
    } catch (const Error&) {
        return position() >= highest_head_;  // Without ZooKeeper, reads go on as far as is known.
    }
}

void Replica::stage(const std::string& write, std::shared_ptr<Parcel> parcel) {
    const std::lock_guard lock(mutex_);
    staged_[write] = {std::move(parcel), Clock::now()};
}

void Replica::unstage(const std::string& write) {
    const std::lock_guard lock(mutex_);
    staged_.erase(write);
}

void Replica::forget_old_stagings() {
    const std::lock_guard lock(mutex_);
    std::erase_if(staged_, [](const auto& entry) { return entry.second.since + staging_lifetime < Clock::now(); });
}

std::shared_ptr<TableLock> Replica::held_lock() const {
    const std::lock_guard lock(mutex_);
    return lock_.lock();
}

std::shared_ptr<TableLock> Replica::lock(Reach reach, const Cancellation& holder) {
    if (std::shared_ptr<TableLock> held = held_lock(); held && held->is_held_by(holder) && held->reach() >= reach) {
        return held;
    }
    auto taken = std::make_shared<TableLock>(*this, zookeeper_.session(), reach, holder);
    const std::lock_guard lock(mutex_);
    lock_ = taken;
    return taken;
}

void Replica::verify(const Cancellation& cancellation) const {
    for (const StoredPartPtr& part : catalog_.store().root()->table(table_).active_parts()) {
        if (const DiskPart* files = part->on_disk()) {
            attempt("verify a part", [&] { files->verify(cancellation); });
            cancellation.check();
        }
    }
}

void Replica::repair(ZooKeeperSession& session, const Cancellation& cancellation) {
    if (std::ranges::none_of(catalog_.store().root()->table(table_).active_parts(), is_damaged)) {
        return;
    }
    ReplicaLog log = this->log(session);
    const Owner way = clear_way(Reach::parts, cancellation);
    const Turn turn = catch_up(session, Reach::parts, cancellation);
    const Step step = fetch_step(log, position(), cancellation);
    if (step.parcel->shipment().reach(*table()) == Reach::parts) {
        apply(step, member_.value());
        spdlog::info("replaced the damaged parts of table \"{}\" from another replica", table()->name);
    }
}

void Replica::suspect_damage() {
    suspects_damage_ = true;
    worker_.wake_by(Clock::now());
}

Replica::Status Replica::status() const {
    const std::lock_guard lock(mutex_);
    return status_;
}

Clock::time_point Replica::tend() {
    Status status;
    try {
        const SessionPointer session = zookeeper_.session_at_hand();
        if (!is_up_to_date(*session)) {
            catch_up(*session, Reach::definition, stopping_);
        }
        const std::vector<LiveReplica> live = log(*session).live_replicas();
        status.is_live = std::ranges::count(live, replication_.replica, &LiveReplica::name) > 0;
        status.is_leader = status.is_live && live.front().name == replication_.replica;
        if (!status.is_live) {
            live_session_ = 0;
        }
        if (suspects_damage_.exchange(false)) {
            verify(stopping_);
        }
        repair(*session, stopping_);
    } catch (const Error& error) {
        status.last_error = error.message();
        if (error.state() != SqlState::query_canceled && zookeeper_.is_connected() &&
            status.last_error != this->status().last_error) {
            spdlog::warn("replica \"{}\" of \"{}\": {}. {}", replication_.replica, replication_.path, error.message(),
                         error.detail());
        }
    }
    catalog_.upkeep().lead(table_, status.is_leader);
    forget_old_stagings();
    const std::lock_guard lock(mutex_);
    status_ = status;
    return Clock::now() + (status.is_live ? tending_interval : retry_interval);
}

}  // namespace howdah::cluster
