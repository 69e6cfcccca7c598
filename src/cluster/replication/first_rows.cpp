#include "cluster/replication/first_rows.h"

#include <spdlog/spdlog.h>

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "cluster/receipts.h"
#include "cluster/replication/saved_write.h"
#include "storage/state/store.h"

namespace howdah::cluster {
namespace {

constexpr std::chrono::seconds retry_interval{2};

/// Of the saved write, and of the receipt.
std::string id_for(ObjectId table) {
    return fmt::format("first rows of {}", table);
}

SavedWrite saved_for(Catalog& catalog, ObjectId table) {
    return {catalog, table, SavedWrite::first_rows};
}

}  // namespace

FirstRows::FirstRows(Catalog& catalog, Commit commit)
    : catalog_(catalog), commit_(std::move(commit)), worker_("fill new replicas", [this] { return repeat_all(); }) {}

void FirstRows::resume() {
    const std::lock_guard lock(mutex_);
    for (const ObjectPtr& object : catalog_.store().root()->definitions.all()) {
        if (object->is_replicated() && saved_for(catalog_, object->id).exists()) {
            waiting_.insert(object->id);
            worker_.wake_by(Clock::now());
        }
    }
}

void FirstRows::stop() {
    stopping_.cancel();
    worker_.stop();
}

void FirstRows::save(std::span<const Shipment> shipments) {
    for (const Shipment& shipment : shipments) {
        saved_for(catalog_, shipment.table->id).save(id_for(shipment.table->id), std::array{&shipment});
    }
}

void FirstRows::commit(std::span<const Shipment> shipments, TemporaryFolders& folders, Quorum quorum,
                       const Cancellation& cancellation) {
    try {
        std::vector<ChangePtr> changes;
        for (const Shipment& shipment : shipments) {
            changes.insert(changes.end(), shipment.changes.begin(), shipment.changes.end());
            changes.push_back(add_lasting_receipt(catalog_.store(), id_for(shipment.table->id)));
        }
        commit_(changes, folders, quorum, cancellation);
    } catch (...) {
        const std::lock_guard lock(mutex_);
        for (const Shipment& shipment : shipments) {
            waiting_.insert(shipment.table->id);
        }
        worker_.wake_by(Clock::now());
        throw Error(SqlState::statement_completion_unknown,
                    "table \"{}\" is created, but may not have its rows yet: {}", shipments.front().table->name,
                    current_error().message())
            .with_hint("Do not insert them again. This server adds them as soon as it can.");
    }
    for (const Shipment& shipment : shipments) {
        attempt("remove a saved write", [&] { forget(shipment.table->id); });
    }
}

Clock::time_point FirstRows::repeat_all() {
    std::unique_lock lock(mutex_);
    const std::set<ObjectId> tables = waiting_;
    lock.unlock();
    bool is_done = true;
    for (const ObjectId table : tables) {
        is_done &= attempt(fmt::format("give table {} its first rows", table), [&] {
            repeat(table);
            forget(table);
        });
    }
    return is_done ? never : Clock::now() + retry_interval;
}

void FirstRows::repeat(ObjectId table) {
    Store& store = catalog_.store();
    Transaction holder(catalog_, stopping_);
    const TablePtr locked = holder.lock_table(table, LockMode::insert);
    if (!store.root()->definitions.find(table) || has_receipt(catalog_, Receipt::lasting(id_for(table)), stopping_)) {
        return;
    }
    if (!locked) {
        throw Error(SqlState::object_not_in_prerequisite_state, "it is detached");
    }
    const std::vector<std::shared_ptr<Parcel>> parcels = saved_for(catalog_, table).load(id_for(table));
    if (parcels.empty()) {  // Their removal was cut short, or they are damaged.
        spdlog::warn("the first rows of table \"{}\" are no longer saved", locked->name);
        return;
    }
    const Parcel& parcel = *parcels.front();
    if (parcel.shipment().table->format->layout->schema != locked->format->layout->schema) {
        throw Error(SqlState::serialization_failure, "its columns have been altered since");
    }
    std::vector<ChangePtr> changes = parcel.changes_for(*locked, store.root()->table(table));
    changes.push_back(add_lasting_receipt(store, id_for(table)));
    commit_(changes, parcel.folders(), {}, stopping_);
}

void FirstRows::forget(ObjectId table) {
    saved_for(catalog_, table).remove();
    drop_lasting_receipt(catalog_, id_for(table));
    const std::lock_guard lock(mutex_);
    waiting_.erase(table);
}

}  // namespace howdah::cluster
