#pragma once
#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "exec/operators/operator.h"
#include "exec/operators/spill/block_store.h"
#include "exec/operators/spill/gauge.h"

namespace howdah {

/// Rows on disk, divided by the hash of their keys. Instances with the same gauge divide alike.
class Partitions {
public:
    /// `keys` are positions in the chunks, of which only the first `stored_columns` are kept. Requires: there are keys.
    Partitions(std::vector<std::size_t> keys, std::size_t stored_columns, const SpillGauge& gauge,
               const QueryContext& context);

    std::size_t count() const { return blocks_.size(); }

    /// Thread-safe for different lanes. One lane's rows keep their order.
    void add(std::size_t lane, Chunk chunk);
    /// Writes what `add` has held back. Call it before reading.
    void flush();
    /// Writes on all threads, and keeps the order of the rows.
    void add_in_order(std::span<const Chunk> chunks);

    /// The bytes on disk, and `bytes_per_row` more.
    std::size_t weight(std::size_t partition, std::size_t bytes_per_row) const;
    std::size_t total_weight(std::size_t bytes_per_row) const;
    /// One morsel, in the order of writing. It must not outlive this.
    OperatorPointer read(std::size_t partition) const;

private:
    /// Rows are written once enough have come to give each partition a block of a useful size.
    struct Batch {
        std::vector<Chunk> chunks;
        std::size_t bytes = 0;

        void add(Chunk chunk);
    };
    using Blocks = std::vector<BlockStore::Block>;

    /// Unless the batch is empty, gives a block for each partition, which may have no rows.
    Blocks write(const Batch& batch);
    void note(const Blocks& blocks);

    std::vector<std::size_t> keys_;
    std::size_t stored_columns_;
    unsigned depth_;
    std::size_t batch_bytes_;
    const QueryContext& context_;
    std::vector<Batch> lanes_;
    BlockStore store_;
    std::mutex mutex_;
    std::vector<Blocks> blocks_;  // By partition. Guarded by mutex_ while rows are added.
};

}  // namespace howdah
