// Taking the locks on rows and keys, and catching up with what their last holders did.
#pragma once
#include <functional>
#include <span>

#include "exec/rows/row_source.h"
#include "sql/query.h"

namespace howdah {

/// Locks keys of a unique index. `key_share` keeps a key from going, `no_key_update` is for adding one, and `update`
/// for removing one.
void lock_keys(const RowTable& table, const RowIndex& index, std::span<const KeyHash> keys, RowLockMode mode,
               Transaction& transaction);

/// The latest rows that have these keys, whatever the isolation, locked. `whole` is as for `RowIndex::find`.
KeyMatches find_and_lock(const RowTable& table, const RowIndex& index, const Chunk& keys, RowLockMode mode, bool whole,
                         Transaction& transaction);

/// Throws serialization_failure if the transaction keeps one snapshot, in which these rows are not as they are now.
void require_unchanged(const RowTable& table, std::span<const RowId> ids, Transaction& transaction);

/// One table's columns, with the id last, among those of a chunk; and how its rows are to be locked.
struct LockTarget {
    const RowSource* source = nullptr;
    std::size_t first_column = 0;
    RowLockMode mode = RowLockMode::update;
    ast::Locking::Waiting waiting = ast::Locking::Waiting::wait;
};

/// Locks the rows that a statement has chosen, and gives those that it may go on with, in their order. Under READ
/// COMMITTED, a row that another transaction has changed gives way to its latest version, if `recheck` keeps that;
/// under REPEATABLE READ it throws serialization_failure.
Chunk lock_chosen_rows(Chunk rows, const LockTarget& target, const std::function<Chunk(const Chunk&)>& recheck,
                       Transaction& transaction);

}  // namespace howdah
