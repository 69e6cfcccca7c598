// The SET list of an UPDATE or an ON CONFLICT on a Postgres-style table.
#pragma once
#include <span>
#include <vector>

#include "exec/binder/clauses/writes.h"
#include "exec/rows/row_writer.h"
#include "exec/statements/lookup.h"

namespace howdah {

/// A statement's clauses, bound over a table that is locked.
class RowUpdate {
public:
    /// `syntax` has no values yet: they come from `assignments`, of which a DELETE has none.
    RowUpdate(const TablePtr& table, std::span<const ast::Assignment> assignments, WriteSyntax syntax,
              StatementContext& context);

    const RowSource& source() const { return *source_->rows; }
    const BoundWrite& bound() const { return bound_; }
    RowLockMode lock_mode() const;

    /// The rows that meet the condition, if an index finds them, which spares making a plan.
    std::optional<Chunk> look_up() const;
    /// Those of `rows`, which have the columns of `bound().evaluation`, that meet the condition.
    Chunk filter(const Chunk& rows) const;
    /// Updates them, and gives them with their new values. Requires: they are locked.
    Chunk apply(Chunk rows, RowWriter& writer) const;

private:
    bool find_by_key(const WriteSyntax& syntax);

    QueryContext& context_;
    std::shared_ptr<const TableSource> source_;
    std::vector<std::size_t> assigned_;  // For each of `bound_.values`.
    BoundWrite bound_;
    /// In place of the bound condition, where that would be only this; and the rows that meet it.
    std::optional<KeyCondition> key_;
    FoundRowList keyed_rows_;
};

/// Throws generated_always if the column takes no value but DEFAULT.
void require_assignable(const ColumnDefinition& column, bool overrides_identity, std::string_view action);

/// The table's own columns and id, which come first in `rows`.
Chunk own_columns(const RowTable& table, const Chunk& rows);

}  // namespace howdah
