// The way of rows through Buffer tables.
#pragma once
#include <chrono>
#include <map>
#include <memory>
#include <vector>

#include "exec/engines/buffer.h"
#include "exec/engines/table_keys.h"
#include "exec/statements/statement_context.h"

namespace howdah {
class Insertion;

/// Moves all of a buffer's rows into its target. That is one transaction, so readers see each row once.
void flush_buffer(StatementContext& context, const Table& buffer);

/// Holds back the rows of one insert into a Buffer. If they pass its maximums, they go straight to its target.
class BufferBypass {
public:
    /// `upstream` are the tables that the rows have come through.
    BufferBypass(StatementContext& context, TablePtr buffer, std::vector<ObjectId> upstream);
    ~BufferBypass();

    void add(PartitionRows rows);
    /// Returns the rows that are for the buffer itself.
    std::vector<PartitionRows> finish();

private:
    StatementContext& context_;
    TablePtr buffer_;
    std::vector<ObjectId> upstream_;
    BufferLevel most_;
    BufferLevel level_;
    std::vector<PartitionRows> held_;
    std::unique_ptr<Insertion> direct_;
};

/// Knows how long each buffer has held rows. For one thread.
class BufferWatch {
public:
    /// The buffers that are due for a flush.
    std::vector<TablePtr> due(const Snapshot& snapshot);
    /// Whether any held rows when `due` looked.
    bool is_waiting() const { return !filled_since_.empty(); }

private:
    std::map<ObjectId, std::chrono::steady_clock::time_point> filled_since_;
};

}  // namespace howdah
