#include "exec/rows/row_locking.h"

#include <numeric>

#include "core/error.h"
#include "core/hash.h"
#include "core/parallel.h"
#include "exec/statements/input_columns.h"

namespace howdah {
namespace {

/// A transaction that comes to need this many row locks locks a table in their place, if no other is writing it.
constexpr std::size_t most_row_locks = 100'000;

bool needs_row_locks(const RowTable& table, std::size_t count, Transaction& transaction) {
    if (count > 1 && transaction.savepoint().row_locks + count > most_row_locks &&
        !transaction.is_alone_in(table.table())) {
        transaction.try_lock_alone(table.table());
    }
    return !transaction.is_alone_in(table.table());
}

RowLock row_lock(const RowTable& table, RowId id, RowLockMode mode) {
    return {combine_hashes(hash_integer(table.table().id), id), mode};
}

Error concurrent_update() {
    return {SqlState::serialization_failure, "could not serialize access due to concurrent update"};
}

/// The rows that are not skipped.
RowPositions lock_all(std::span<const RowId> ids, const LockTarget& target, Transaction& transaction) {
    using enum ast::Locking::Waiting;
    const RowTable& table = *target.source->table();
    const bool needs_locks = needs_row_locks(table, ids.size(), transaction);
    RowPositions locked;
    for (std::uint32_t row = 0; row < ids.size(); ++row) {
        if (!needs_locks || transaction.lock_row(row_lock(table, ids[row], target.mode), target.waiting == wait)) {
            locked.push_back(row);
        } else if (target.waiting == no_wait) {
            throw Error(SqlState::lock_not_available, "could not obtain lock on row in relation \"{}\"",
                        table.table().name);
        }
    }
    return locked;
}

/// `rows` with the latest versions of the `changed` ones, and without those that were deleted.
Chunk with_latest_versions(Chunk rows, std::size_t first_column, std::span<const RowId> ids, Selection changed,
                           const TableRows& latest) {
    std::vector<RowId> changed_ids(changed.size());
    std::vector<std::uint8_t> stays(rows.rows, 1);
    for (std::size_t i = 0; i < changed.size(); ++i) {
        changed_ids[i] = ids[changed[i]];
        stays[changed[i]] = 0;
    }
    const FoundRowList found = latest.find(changed_ids);
    RowPositions places(found.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
        places[i] = changed[found[i].sought];
        stays[places[i]] = 1;
    }
    for (const Vector& values : latest.read(found).columns) {
        rows.columns[first_column] = replace_rows(rows.columns[first_column], places, values);
        ++first_column;
    }
    RowPositions kept;
    for (std::uint32_t row = 0; row < rows.rows; ++row) {
        if (stays[row] != 0) {
            kept.push_back(row);
        }
    }
    return rows.take(kept);
}

}  // namespace

void lock_keys(const RowTable& table, const RowIndex& index, std::span<const KeyHash> keys, RowLockMode mode,
               Transaction& transaction) {
    if (keys.empty() || !needs_row_locks(table, keys.size(), transaction)) {
        return;
    }
    const std::uint64_t of_index = combine_hashes(table.table().id, index.definition().number + 1);
    for (const KeyHash key : keys) {
        if (key != no_key) {
            transaction.lock_row({combine_hashes(of_index, key), mode});
        }
    }
}

KeyMatches find_and_lock(const RowTable& table, const RowIndex& index, const Chunk& keys, RowLockMode mode, bool whole,
                         Transaction& transaction) {
    while (true) {
        transaction.cancellation().check();
        const TableRows seen = transaction.latest_rows(table.table());
        KeyMatches matches = index.find(seen, keys, whole);
        const std::span<const RowId> ids = row_ids_of(matches.rows);
        const std::size_t held = transaction.savepoint().row_locks;
        const bool was_alone = transaction.is_alone_in(table.table());
        if (needs_row_locks(table, ids.size(), transaction)) {
            for (const RowId id : ids) {
                transaction.lock_row(row_lock(table, id, mode));
            }
        }
        // `key_share` lets updates go on, which must not keep this going round for ever.
        const bool had_locks =
            transaction.savepoint().row_locks == held && was_alone == transaction.is_alone_in(table.table());
        if (had_locks || transaction.latest_rows(table.table()).changed_since(seen, ids).empty()) {
            return matches;
        }
    }
}

void require_unchanged(const RowTable& table, std::span<const RowId> ids, Transaction& transaction) {
    if (transaction.isolation() == Isolation::read_committed || ids.empty()) {
        return;
    }
    const Snapshot snapshot = transaction.snapshot();
    const Table& stored = table.table();
    const TableRows seen(stored.format->layout, snapshot.state(stored), snapshot.own_rows(stored), transaction.files());
    if (!transaction.latest_rows(stored).changed_since(seen, ids).empty()) {
        throw concurrent_update();
    }
}

Chunk lock_chosen_rows(Chunk rows, const LockTarget& target, const std::function<Chunk(const Chunk&)>& recheck,
                       Transaction& transaction) {
    if (rows.rows == 0) {
        return rows;
    }
    const Table& table = target.source->table()->table();
    const std::size_t id_column = target.first_column + table.definition.columns.size();
    rows.columns[id_column] = rows.columns[id_column].flatten();
    const auto ids = [&] { return std::span(rows.columns[id_column].values<RowId>(), rows.rows); };
    if (const RowPositions locked = lock_all(ids(), target, transaction); locked.size() < rows.rows) {
        rows = rows.take(locked);
    }
    const TableRows latest = transaction.latest_rows(table);
    const std::vector<std::uint32_t> changed = latest.changed_since(target.source->rows(), ids());
    if (changed.empty()) {
        return rows;
    }
    if (transaction.isolation() != Isolation::read_committed) {
        throw concurrent_update();
    }
    return recheck(with_latest_versions(rows, target.first_column, ids(), changed, latest));
}

}  // namespace howdah
