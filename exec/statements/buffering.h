// The way of rows through Buffer tables.
#pragma once
#include <map>
#include <memory>
#include <vector>

#include "catalog/chore.h"
#include "exec/engines/buffer.h"
#include "exec/engines/table_keys.h"
#include "exec/statements/statement_context.h"

namespace howdah {
class Insertion;

/// Throws unless the transaction may insert into the buffer's target, if that exists.
void require_buffer_rights(Transaction& transaction, const Table& buffer);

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

/// Flushes each buffer in the background when its thresholds call for it.
class BufferFlusher {
public:
    BufferFlusher(Catalog& catalog, TableKeysCache& keys);

private:
    Clock::time_point tend(Transaction& transaction, const Table& buffer);

    TableKeysCache& keys_;
    std::map<ObjectId, Clock::time_point> filled_since_;  // Of the buffers that hold rows.
    Chore chore_;                                         // Last, since its thread uses the others.
};

}  // namespace howdah
