#pragma once
#include <deque>
#include <functional>
#include <vector>

#include "exec/query_context.h"
#include "exec/rows/reference.h"
#include "exec/rows/unique_keys.h"

namespace howdah {

/// One statement's writes to Postgres-style tables. It locks the keys that come and go, and at the end carries out the
/// foreign keys' actions and checks all keys. Rows have their table's layout. Requires: the tables are locked.
class RowWriter {
public:
    explicit RowWriter(QueryContext& context) : context_(context), transaction_(*context.transaction) {}

    /// Requires: `RowTable::accept` and `number_rows` have made the rows.
    void insert(const RowTablePtr& table, const Chunk& rows);
    /// The same for rows that the caller adds as parts, before `finish`.
    void note_inserted(const RowTablePtr& table, const Chunk& rows);
    /// `after` is for `RowTable::accept`, and is returned as it was stored. Requires: the rows are locked.
    Chunk update(const RowTablePtr& table, const Chunk& before, Chunk after);
    /// Requires: the rows are locked.
    void remove(const RowTablePtr& table, const Chunk& rows);

    void finish();

private:
    /// What is still to be checked about one table.
    struct Written {
        RowTablePtr table;
        std::vector<CheckedKeys> new_keys;               // By index.
        std::vector<std::vector<Chunk>> new_references;  // By foreign key.
    };

    /// Rows that were deleted, or updated in a unique key.
    struct Departure {
        RowTablePtr table;
        Chunk before;
        std::optional<Chunk> after;
    };

    Written& written_to(const RowTablePtr& table);
    std::vector<KeyHash> note(const RowTablePtr& table, const Chunk* before, const Chunk* after);
    bool note_keys(Written& written, const RowIndex& index, const Chunk* before, const Chunk* after,
                   std::span<const KeyHash> hashes);
    void store(const Table& table, std::span<const RowId> replaced, const Chunk& rows, std::vector<KeyHash> keys);
    void follow(const Departure& departure);
    void follow(const Departure& departure, const Reference& reference);
    void update_children(const Reference& reference, const Chunk& old_keys, const Chunk* new_keys,
                         ReferentialAction action);
    void check(Written& written);

    QueryContext& context_;
    Transaction& transaction_;
    std::vector<Written> written_;
    std::deque<Departure> departures_;
    std::vector<std::pair<Reference, Chunk>> removed_keys_;  // Of NO ACTION, which is checked last.
};

/// The lock that an update of these columns takes on its rows.
RowLockMode lock_for_update_of(const RowTable& table, const std::vector<std::size_t>& columns);

}  // namespace howdah
