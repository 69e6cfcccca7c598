#pragma once
#include <memory>
#include <optional>
#include <vector>

#include "exec/engines/table_writer.h"
#include "exec/statements/upsert.h"

namespace howdah {

/// Takes one insert's rows into a Postgres-style table: a few as recent rows, and many as parts.
class RowInserter {
public:
    /// Requires: the table is locked.
    RowInserter(const TablePtr& table, StatementContext& context);

    void resolve_conflicts_by(const ast::Insert& insert) { upsert_.emplace(stored_, insert, context_); }

    /// The rows have the table's `input_definition`. Gives those that were written, with their ids.
    Chunk add(Chunk rows);
    /// Checks the keys.
    void finish();

private:
    void write_waiting_to_parts();

    StatementContext& context_;
    TablePtr stored_;
    RowTablePtr table_;
    RowWriter writer_;
    std::optional<Upsert> upsert_;
    std::vector<Chunk> waiting_;
    std::size_t waiting_rows_ = 0;
    std::size_t waiting_bytes_ = 0;
    std::optional<TableWriter> parts_;  // Once the rows have proved many.
};

}  // namespace howdah
