#include "cluster/replication/write.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "catalog/catalog.h"
#include "cluster/receipts.h"
#include "cluster/replication/quorum.h"
#include "exec/passwords.h"
#include "storage/state/store.h"

namespace howdah::cluster {

using enum Operation::Kind;

static Error outcome_unknown(std::string_view what, std::string_view why) {
    return Error(SqlState::statement_completion_unknown, "{}", what)
        .with_detail("{}", why)
        .with_hint("An insert with an insert_deduplication_token can safely be repeated.");
}

std::size_t Write::Target::holders() const {
    return 1 + std::ranges::count_if(deliveries, [](const auto& entry) { return entry.second != nullptr; });
}

Write::Write(Node& node, ZooKeeper& zookeeper, std::vector<Section> sections, Quorum quorum,
             const Cancellation& cancellation)
    : node_(node), cancellation_(cancellation), id_(to_base64(random_bytes(18))) {
    for (const Section& section : sections) {
        if (const auto lock = section.replica->held_lock(); lock && lock->is_held_by(cancellation)) {
            session_ = lock->session();
        }
    }
    session_ = session_ ? session_ : zookeeper.session();
    std::set<std::string> paths;
    for (Section& section : sections) {
        if (!paths.insert(section.replica->replication().path).second) {
            throw Error(SqlState::feature_not_supported, "a transaction cannot write to two replicas of one table");
        }
        Target& target = targets_.emplace_back(Target{std::move(section)});
        target.reach = target.shipment.reach(*target.shipment.table);
        target.quorum = replicas_needed(quorum, target.replica->log(*session_));
    }
}

void Write::commit(std::span<const ChangePtr> changes, std::span<const Shipment> unreplicated,
                   TemporaryFolders& folders) {
    receipts_ = receipts_in(changes);
    try {
        for (Target& target : targets_) {
            stage(target, &target.shipment);
            require_takers(*target.shipment.table, target.quorum, target.holders());
        }
        commit_here(changes, append(changes, unreplicated), folders);
    } catch (const Error& error) {
        if (error.state() != SqlState::statement_completion_unknown) {
            announce(false);
        }
        throw;
    }
    announce(true);
    for (const Target& target : targets_) {
        if (target.holders() < target.quorum) {
            throw outcome_unknown(
                "the insert is committed, but insert_quorum is not met yet",
                fmt::format("Only {} replicas of \"{}\" hold it.", target.holders(), target.shipment.table->name));
        }
    }
}

/// With the live replicas that it has not tried yet.
void Write::stage(Target& target, const Shipment* shipment) {
    for (const LiveReplica& peer : target.replica->log(*session_).live_replicas()) {
        if (peer.name == target.replica->replication().replica || target.deliveries.contains(peer.name)) {
            continue;
        }
        std::unique_ptr<Delivery>& delivery = target.deliveries[peer.name];
        try {
            delivery = std::make_unique<Delivery>(node_, *target.replica, peer, id_, shipment, cancellation_);
            delivery->await_staging();
        } catch (const Error& error) {
            delivery.reset();
            cancellation_.check();
            if (error.state() == SqlState::data_corrupted) {
                target.replica->suspect_damage();
                throw;
            }
        }
    }
}

/// A peer that fails has stopped being live, or soon will. It catches up by itself.
void Write::with_each_peer(Target& target, const std::function<void(Delivery&)>& step) {
    for (auto& [name, delivery] : target.deliveries) {
        try {
            if (delivery) {
                step(*delivery);
            }
        } catch (const Error& error) {
            spdlog::debug("replica \"{}\" has not followed a write: {}", name, error.message());
            delivery.reset();
        }
    }
}

void Write::announce(bool is_committed) {
    for (Target& target : targets_) {
        if (is_committed) {
            attempt("reach the replicas that have just become live", [&] { stage(target, nullptr); });
        }
        with_each_peer(target, [&](Delivery& delivery) { delivery.announce(is_committed); });
    }
    for (Target& target : targets_) {
        with_each_peer(target, [](Delivery& delivery) { delivery.await_outcome(); });
    }
}

Write::Turns Write::append(std::span<const ChangePtr> changes, std::span<const Shipment> unreplicated) {
    while (true) {
        Turns turns = take_turns();
        validate(changes);
        save(unreplicated);
        if (try_append(turns)) {
            return turns;
        }
        // Catching up needs no pause, so with nothing to catch up on, it is a lock that is in the way.
        const bool is_locked_out = std::ranges::all_of(
            targets_, [&](const Target& target) { return target.replica->is_up_to_date(*session_); });
        for (const Target& target : targets_) {
            target.replica->saved_write().release();
        }
        turns.clear();
        if (is_locked_out) {
            wait_for_holder(cancellation_);
        }
    }
}

Write::Turns Write::take_turns() {
    Turns turns;
    turns.reserve(targets_.size());
    for (const Target& target : targets_) {
        // New rows can follow any change to parts. Anything else was worked out from the parts as they were.
        const bool can_follow = target.reach == Reach::new_rows;
        turns.push_back(
            target.replica->catch_up(*session_, can_follow ? Reach::parts : Reach::new_rows, cancellation_));
    }
    return turns;
}

/// Once ZooKeeper has the entry, it is too late to find that it does not fit.
void Write::validate(std::span<const ChangePtr> changes) const {
    Root root = *node_.catalog().store().root();
    PartEvents ignored;
    for (const ChangePtr& change : changes) {
        const auto* token = std::get_if<InsertToken>(&change->action);
        if (token != nullptr && root.table(change->object).tokens.contains(token->text)) {
            throw Error(SqlState::serialization_failure, "another replica has just taken the same insert")
                .with_hint("Retry the transaction, which will then skip it.");
        }
        root.apply(*change, ignored);
    }
    for (const Target& target : targets_) {
        if (target.reach != Reach::definition) {
            continue;
        }
        const Table& table = target.shipment.resulting_table();
        const auto fits = [&](const StoredPartPtr& part) {
            return part->rows->schema() == table.format->layout->schema;
        };
        if (!std::ranges::all_of(root.table(table.id).active_parts(), fits)) {
            throw Error(SqlState::serialization_failure, "another replica has inserted into \"{}\" meanwhile",
                        table.name);
        }
    }
}

void Write::save(std::span<const Shipment> unreplicated) {
    for (const Target& target : targets_) {
        std::vector<const Shipment*> shipments = {&target.shipment};
        if (&target == &targets_.front()) {
            std::ranges::transform(unreplicated, std::back_inserter(shipments),
                                   [](const Shipment& one) { return &one; });
        }
        target.replica->saved_write().save(id_, shipments);
    }
}

/// The replica's membership with this as its last write, at the version before.
Membership Write::as_author(const Replica::Turn& turn) const {
    const Membership& member = turn.member.value();
    return {member.address, turn.head.position + 1, id_, receipts_, member.version};
}

std::vector<Operation> Write::operations_for(const Target& target, const Replica::Turn& turn) const {
    const ReplicaLog log = target.replica->log(*session_);
    const LogEntry entry{id_, target.replica->replication().replica, target.reach, target.shipment.is_merge(),
                         current_time()};
    std::vector<Operation> operations = log.appending(turn.head, as_author(turn), entry);
    if (target.reach == Reach::definition) {
        operations.push_back(log.reshaping(shape_of(target.shipment.resulting_table().definition)));
    }
    // Under a lock of this server, its own locks keep order. Any other lock must not exist.
    const Reach obstacle = target.reach == Reach::new_rows ? Reach::definition : Reach::parts;
    const std::shared_ptr<TableLock> lock = target.replica->held_lock();
    const bool is_own = lock && lock->session() == session_ && lock->reach() >= obstacle;
    if (!is_own) {
        operations.push_back({create, log.lock_path(obstacle)});
        operations.push_back({remove, log.lock_path(obstacle)});
    }
    if (lock && lock->is_held_by(cancellation_) && !lock->receipt.empty() && !entry.is_merge) {
        operations.push_back({create, lock->receipt});
    }
    return operations;
}

void Write::set_doubt(bool is_in_doubt) const {
    for (const Target& target : targets_) {
        target.replica->doubt_own_write(is_in_doubt);
    }
}

bool Write::try_append(Turns& turns) {
    std::vector<Operation> operations;
    std::map<std::size_t, Replica::Turn*> membership_checks;
    for (std::size_t index = 0; index < turns.size(); ++index) {
        membership_checks[operations.size()] = &turns[index];
        std::ranges::move(operations_for(targets_[index], turns[index]), std::back_inserter(operations));
    }
    if (!session_->is_connected()) {
        throw zookeeper_unreachable();
    }
    std::optional<std::size_t> failing;
    set_doubt(true);
    try {
        failing = session_->first_failing(operations);
    } catch (const Error& error) {
        throw error.state() == SqlState::connection_failure
            ? outcome_unknown("ZooKeeper was lost during the commit, which may or may not have happened",
                              error.detail())
            : error;
    }
    set_doubt(!failing);
    if (failing && membership_checks.contains(*failing)) {
        membership_checks[*failing]->member.reset();
    }
    return !failing;
}

void Write::commit_here(std::span<const ChangePtr> changes, const Turns& turns, TemporaryFolders& folders) {
    std::vector<ChangePtr> all;
    for (std::size_t index = 0; index < turns.size(); ++index) {
        Membership& member = turns[index].member.value();
        member = as_author(turns[index]);
        ++member.version;
        all.push_back(
            std::make_shared<const Change>(Change{targets_[index].replica->table_id(), Advance{member.last_position}}));
    }
    all.insert(all.end(), changes.begin(), changes.end());
    try {
        node_.catalog().store().commit(all, folders);
    } catch (const Error& error) {
        throw outcome_unknown("the other replicas have the write, and this one will take it later", error.message());
    }
    set_doubt(false);
    for (const Target& target : targets_) {
        attempt("remove a saved write", [&] { target.replica->saved_write().release(); });
    }
}

}  // namespace howdah::cluster
