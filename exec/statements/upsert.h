#pragma once
#include <optional>
#include <unordered_set>
#include <vector>

#include "exec/statements/row_update.h"

namespace howdah {

/// The ON CONFLICT of one INSERT.
class Upsert {
public:
    Upsert(const TablePtr& table, const ast::Insert& insert, StatementContext& context);

    /// Inserts or skips each of the rows, or updates the one in its way. Gives the rows that it wrote, in their order.
    /// Requires: they are fit for `RowWriter::insert`.
    Chunk apply(const Chunk& proposed, RowWriter& writer);

private:
    KeyMatches find_conflicts(const RowIndex& index, const Chunk& proposed);
    RowPositions rows_without_conflict(const Chunk& proposed);
    Chunk update_or_insert(const Chunk& proposed, RowWriter& writer);
    void note_touched(const Chunk& rows);

    Transaction& transaction_;
    RowTablePtr table_;
    std::vector<const RowIndex*> arbiters_;
    std::optional<RowUpdate> update_;  // Nothing for DO NOTHING.
    std::unordered_set<RowId> touched_;
};

}  // namespace howdah
