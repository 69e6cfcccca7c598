// How a transaction locks and writes the rows of Postgres-style tables.
#include <algorithm>
#include <bit>
#include <ranges>
#include <set>

#include "catalog/catalog.h"
#include "catalog/held_rows.h"
#include "catalog/transaction.h"
#include "storage/rows/folding.h"
#include "storage/rows/table_rows.h"
#include "storage/state/store.h"

namespace howdah {

/// A transaction with this many rows of its own in a table moves them into a part, if it has the table to itself.
static constexpr std::size_t most_own_rows = 8 * most_recent_rows;

TableRows Transaction::latest_rows(const Table& table) const {
    Snapshot rows;
    rows.committed_ = catalog_.store().root()->tables;
    rows.pending_ = pending_;
    rows.own_rows_ = own_rows_;
    return {table.format->layout, rows.state(table), rows.own_rows(table), files()};
}

void Transaction::write_rows(const Table& table, RowBatch batch) {
    hold_for_log(batch.rows.byte_size() + sizeof(RowId) * batch.deleted.size(), bytes_for_log_);
    record({table.id, WriteRows{std::make_shared<const RowBatch>(std::move(batch))}, table.format->durable});
    if (own_rows_.find(table.id)->size() > most_own_rows) {
        try_lock_alone(table);
    }
}

void Transaction::hide_rows(const Table& table, std::span<const RowId> ids) {
    for (HideRows& mask : masks_for(view().state(table), ids)) {
        record_rows(table, std::move(mask));
    }
}

void Transaction::note_own_rows(const Change& change) {
    if (const auto* write = std::get_if<WriteRows>(&change.action)) {
        const RecentRows* before = own_rows_.find(change.object);
        RecentRows after = before != nullptr ? *before : RecentRows();
        after.add(write->batch);
        own_rows_.put(change.object, std::move(after));
    } else if (std::holds_alternative<FoldRows>(change.action)) {
        own_rows_.erase(change.object);
    }
}

void Transaction::fold_rows(const Table& table) {
    const TableState state = view().state(table);
    const RecentRows own = view().own_rows(table);
    if (state.recent.empty() && own.empty()) {
        return;
    }
    FoldRows fold = plan_fold(table.format->layout, state, own);
    fold.part = keep_part(table, Partition(), std::move(fold.part.rows));
    fold.through = UINT64_MAX;
    record_rows(table, std::move(fold));
}

/// Rows that a later fold holds need not be logged twice.
void Transaction::drop_folded_writes() {
    std::set<ObjectId> folded;
    for (ChangePtr& change : std::views::reverse(changes_)) {
        if (std::holds_alternative<FoldRows>(change->action)) {
            folded.insert(change->object);
        } else if (auto* write = std::get_if<WriteRows>(&change->action); write && folded.contains(change->object)) {
            // An empty batch still tells older snapshots that the table has changed.
            change = std::make_shared<const Change>(
                Change{change->object, WriteRows{std::make_shared<const RowBatch>()}, change->logged});
        }
    }
}

bool Transaction::lock_row(RowLock lock, bool waits) {
    row_locks_.reserve(
        std::bit_ceil(row_locks_.size() + 1));  // So that noting the lock cannot fail once it is granted.
    const RowLocks::Result result = catalog_.row_locks().acquire(this, lock, waits, cancellation_);
    if (result == RowLocks::Result::granted) {
        row_locks_.push_back(lock);
    }
    return result != RowLocks::Result::busy;
}

void Transaction::unlock_rows(const Savepoint& since) {
    if (row_locks_.size() > since.row_locks) {
        catalog_.row_locks().release(this, std::span(row_locks_).subspan(since.row_locks));
        row_locks_.resize(since.row_locks);
    }
}

bool Transaction::is_alone_in(const Table& table) const {
    return std::ranges::count(locks_, HeldLock{{table.id}, LockMode::define}) > 0;
}

bool Transaction::try_lock_alone(const Table& table) {
    if (!is_alone_in(table)) {
        locks_.reserve(std::bit_ceil(locks_.size() + 1));
        if (!catalog_.locks().try_acquire(this, {table.id}, LockMode::define)) {
            return false;
        }
        locks_.push_back({{table.id}, LockMode::define});
    }
    // A fixed snapshot cannot follow the table to its latest parts.
    if (is_snapshot_fixed() && !is_pinned(table.id) &&
        base_->table(table.id).version != catalog_.store().root()->table(table.id).version) {
        return false;
    }
    return lock_table(table.id, LockMode::define) != nullptr;
}

}  // namespace howdah
