// A transaction's life: snapshots, savepoints, commit and locks.
#include "catalog/transaction.h"

#include <algorithm>
#include <bit>

#include "catalog/catalog.h"
#include "catalog/login.h"
#include "core/error.h"
#include "storage/state/store.h"
#include "storage/state/temporary_folders.h"
#include "storage/state/upkeep.h"

namespace howdah {
namespace {

Error concurrent_change() {
    return Error(SqlState::serialization_failure, "could not serialize access due to a concurrent change")
        .with_detail("Another transaction has changed what this one locks since its snapshot was taken.")
        .with_hint("Retry the transaction.");
}

}  // namespace

Transaction::Transaction(Catalog& catalog, const Cancellation& cancellation, Isolation isolation)
    : catalog_(catalog),
      cancellation_(cancellation),
      isolation_(isolation),
      folders_(std::make_unique<TemporaryFolders>(catalog.store())) {}

Transaction::~Transaction() {
    rollback_to({});
}

void Transaction::set_isolation(Isolation isolation) {
    if (isolation != isolation_ && (has_read_ || has_changes())) {
        throw Error(SqlState::active_sql_transaction,
                    "SET TRANSACTION ISOLATION LEVEL must be called before any query");
    }
    isolation_ = isolation;
}

void Transaction::begin_statement() {
    rights_.reset();
    cleared_.clear();
    if (is_snapshot_fixed()) {
        return;
    }
    base_.reset();
    snapshot_.reset();
    for (Pin& pin : pins_) {
        pin.state.reset();
    }
}

const Database& Transaction::open_temporary_database() {
    snapshot_.reset();
    return login_->open_temporary_database();
}

const Rights& Transaction::rights() {
    if (!rights_) {
        rights_.emplace(catalog_.store().root()->definitions, login_ ? login_->user().id : default_user);
    }
    return *rights_;
}

void Transaction::run_as(ObjectId user, const std::function<void()>& work) {
    const Rights own = rights();
    rights_.emplace(catalog_.store().root()->definitions, user);
    try {
        work();
    } catch (...) {
        rights_ = own;
        throw;
    }
    rights_ = own;
}

void Transaction::require(Privilege privilege, const Table& table) {
    if (!rights().is_superuser()) {
        const DatabasePtr database = view().database_of(table);
        rights().require(privilege, database ? *database : *latest_snapshot().database_of(table), table);
        cleared_.push_back(table.id);
    }
}

Snapshot Transaction::snapshot() {
    has_read_ = true;
    return view();
}

const Snapshot& Transaction::view() {
    if (!snapshot_) {
        if (!base_) {
            base_ = catalog_.store().root();
        }
        snapshot_ = make_snapshot(*base_);
        for (const Pin& pin : pins_) {
            if (pin.state) {
                snapshot_->committed_.put(pin.table, *pin.state);
            }
        }
    }
    return *snapshot_;
}

Snapshot Transaction::latest_snapshot() const {
    return make_snapshot(*catalog_.store().root());
}

Snapshot Transaction::make_snapshot(const Root& root) const {
    Snapshot snapshot;
    snapshot.system_ = &catalog_.system_tables();
    snapshot.temporary_ = login_ ? login_->temporary_database() : nullptr;
    snapshot.search_path_ = login_ ? login_->search_path() : nullptr;
    snapshot.committed_ = root.tables;
    snapshot.pending_ = pending_;
    snapshot.own_rows_ = own_rows_;
    if (snapshot_ && &root == base_.get()) {  // A restore or a migration may have thousands of changes.
        snapshot.definitions_ = snapshot_->definitions_;
        return snapshot;
    }
    snapshot.definitions_ = root.definitions;
    for (const ChangePtr& change : definition_changes_) {
        snapshot.definitions_.apply(*change);
    }
    return snapshot;
}

void Transaction::record(Change change) {
    view();
    has_read_ = true;
    const ChangePtr& recorded = changes_.emplace_back(std::make_shared<const Change>(std::move(change)));
    if (recorded->is_definition()) {
        const auto* put = std::get_if<PutObject>(&recorded->action);
        const ObjectPtr object = put != nullptr ? put->object : snapshot_->definitions_.find(recorded->object);
        touches_replica_ = touches_replica_ || (object && object->is_replicated());
        definition_changes_.push_back(recorded);
        snapshot_->definitions_.apply(*recorded);
    } else {
        if (!std::holds_alternative<WriteRows>(recorded->action)) {
            pending_.put({recorded->object, changes_.size()}, recorded);
            snapshot_->pending_ = pending_;
        }
        note_own_rows(*recorded);
        snapshot_->own_rows_ = own_rows_;
    }
}

Transaction::Savepoint Transaction::savepoint() const {
    return {.changes = changes_.size(),
            .locks = locks_.size(),
            .pins = pins_.size(),
            .folders = folders_->count(),
            .participants = participants_.size(),
            .row_locks = row_locks_.size()};
}

void Transaction::rollback_to(const Savepoint& savepoint) {
    snapshot_.reset();
    if (savepoint.changes == 0) {
        changes_.clear();
        definition_changes_.clear();
        pending_ = {};
        own_rows_ = {};
        bytes_for_log_ = 0;
        touches_replica_ = false;
        quorum_ = {};
    }
    participants_.resize(std::min(participants_.size(), savepoint.participants));
    const bool undoes_changes = changes_.size() > savepoint.changes;
    for (; changes_.size() > savepoint.changes; changes_.pop_back()) {
        if (changes_.back()->is_definition()) {
            definition_changes_.pop_back();
        } else {
            pending_.erase({changes_.back()->object, changes_.size()});
        }
    }
    if (undoes_changes) {
        own_rows_ = {};
        std::ranges::for_each(changes_, [&](const ChangePtr& change) { note_own_rows(*change); });
    }
    unlock_rows(savepoint);
    folders_->remove_from(savepoint.folders);
    pins_.resize(std::min(pins_.size(), savepoint.pins));  // Before the locks, whose next holder puts up its own fence.
    for (; locks_.size() > savepoint.locks; locks_.pop_back()) {
        catalog_.locks().release(this, locks_.back().key, locks_.back().mode);
    }
}

void Transaction::commit() {
    const auto finish = [this] {
        base_.reset();
        has_read_ = false;
        rollback_to({});
    };
    try {
        for (const auto& participant : participants_) {
            participant->prepare(*this);
        }
        commit_changes();
        for (const auto& participant : participants_) {
            participant->committed();
        }
    } catch (...) {
        finish();
        throw;
    }
    finish();
}

void Transaction::commit_changes() {
    if (changes_.empty()) {
        return;
    }
    require_whole_layouts();
    drop_folded_writes();
    if (touches_replica_) {
        catalog_.store().replicator()->commit(changes_, *folders_, quorum_, cancellation_);
    } else {
        catalog_.store().commit(changes_, *folders_);
    }
}

void Transaction::require_quorum(Quorum quorum) {
    quorum_ = {std::max(quorum_.replicas, quorum.replicas), quorum_.is_majority || quorum.is_majority};
}

void Transaction::acquire_table(ObjectId table, LockMode mode) {
    const ObjectPtr object = view().definitions_.find(table);
    // `define` alone, as for a new name or view, concerns only this server.
    if (!object || !object->is_replicated() || mode == LockMode::define ||
        std::ranges::count(locks_, HeldLock{{table}, mode}) > 0) {
        acquire({table}, mode);
        return;
    }
    Owner on_replicas = catalog_.store().replicator()->prepare_to_write(table, mode, cancellation_);
    acquire({table}, mode);
    locks_.back().on_replicas = std::move(on_replicas);
}

bool Transaction::lock_key(const LockKey& key, LockMode mode, bool waits) {
    if (waits) {
        acquire(key, mode);
        return true;
    }
    HeldLock wanted{key, mode};
    locks_.reserve(std::bit_ceil(locks_.size() + 1));
    const bool is_granted = catalog_.locks().try_acquire(this, key, mode);
    if (is_granted) {
        locks_.push_back(std::move(wanted));
    }
    return is_granted;
}

void Transaction::acquire(const LockKey& key, LockMode mode) {
    HeldLock wanted{key, mode};
    if (std::ranges::find(locks_, wanted) == locks_.end()) {
        locks_.reserve(std::bit_ceil(locks_.size() + 1));  // So that noting the lock cannot fail once it is granted.
        catalog_.locks().acquire(this, key, mode, cancellation_);
        locks_.push_back(std::move(wanted));
    }
}

/// After a lock is granted, what it guards must be seen as it is now. A fixed snapshot has to `agree` on that already.
void Transaction::catch_up(const std::function<bool(const Root& seen, const Root& latest)>& agree) {
    RootPtr latest = catalog_.store().root();
    if (latest == base_) {
        return;
    }
    if (!is_snapshot_fixed()) {
        base_ = std::move(latest);
        snapshot_.reset();
    } else if (!agree(*base_, *latest)) {
        throw concurrent_change();
    }
}

TablePtr Transaction::lock_table(const ast::TableName& name, std::string_view current_database, LockMode mode) {
    TablePtr table = lock_table_if_exists(name, current_database, mode);
    return table ? table : view().table(name, current_database);
}

TablePtr Transaction::lock_table_if_exists(const ast::TableName& name, std::string_view current_database,
                                           LockMode mode) {
    // During the wait the name may pass to another table.
    while (const TablePtr table = view().find_table(name, current_database)) {
        if (std::ranges::count(cleared_, table->id) == 0 && !rights().is_superuser()) {
            require(Privilege::drop, *table);
        }
        const Savepoint before = savepoint();
        const RootPtr searched = base_;
        TablePtr locked = lock_table(table->id, mode);
        if (locked && (base_ == searched || locked == view().find_table(name, current_database))) {
            return locked;
        }
        rollback_to(before);
    }
    return nullptr;
}

TablePtr Transaction::lock_table(ObjectId table, LockMode mode) {
    if (table < first_user_object) {
        const TablePtr system = view().find_table(table);
        if (!system) {
            return nullptr;
        }
        throw Error(SqlState::insufficient_privilege, "system table \"{}\" is read-only", system->name);
    }
    if (const TablePtr seen = mode == LockMode::rewrite ? view().find_table(table) : nullptr) {
        mode = seen->definition.is_postgres ? LockMode::define : mode;  // Its `insert` lock allows deletes too.
    }
    if (mode == LockMode::define && std::ranges::count(locks_, HeldLock{{table}, mode}) == 0) {
        unpin(table);  // Inserts could go on until now.
    }
    acquire_table(table, mode);
    catch_up([&](const Root& seen, const Root& latest) {
        return seen.definitions.find(table) == latest.definitions.find(table) &&
               seen.definitions.dependents(table) == latest.definitions.dependents(table);
    });
    TablePtr locked = view().find_table(table);
    if (locked) {
        require_writable(locked->parent);
    }
    if (locked && locked->format && mode != LockMode::insert && !is_pinned(table)) {
        pin_parts(*locked, mode);
    }
    if (locked && locked->format && locked->definition.is_postgres && mode != LockMode::insert) {
        fold_rows(*locked);
    }
    return locked;
}

TablePtr Transaction::lock_existing(const Table& table, LockMode mode) {
    if (TablePtr locked = lock_table(table.id, mode)) {
        return locked;
    }
    throw Error(SqlState::undefined_table, "table \"{}\" has been dropped", table.name);
}

bool Transaction::is_pinned(ObjectId table) const {
    return std::ranges::any_of(pins_, [&](const Pin& pin) { return pin.table == table && pin.state; });
}

void Transaction::unpin(ObjectId table) {
    for (Pin& pin : pins_) {
        if (pin.table == table) {
            pin.state.reset();
            snapshot_.reset();
        }
    }
}

void Transaction::pin_parts(const Table& table, LockMode mode) {
    Upkeep::Fence fence = catalog_.upkeep().fence(table.id, mode == LockMode::rewrite, cancellation_);
    TableState state = fence.root->table(table.id);
    if (!is_snapshot_fixed() && fence.root != base_) {
        base_ = std::move(fence.root);
        snapshot_.reset();
    } else if (state.version != base_->table(table.id).version) {
        throw concurrent_change();
    }
    pins_.push_back({table.id, std::move(fence.guard), state});
    if (snapshot_) {
        snapshot_->committed_.put(table.id, std::move(state));
    }
}

}  // namespace howdah
