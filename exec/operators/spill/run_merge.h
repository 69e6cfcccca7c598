#pragma once
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/ordering.h"
#include "exec/operators/spill/block_store.h"

namespace howdah {

/// Sorted runs of rows on disk.
struct Runs {
    std::shared_ptr<BlockStore> store = std::make_shared<BlockStore>();
    std::vector<BlockStore::Block> blocks;  // One run after another.
    std::vector<std::size_t> starts;        // Of each run, in `blocks`.
    std::vector<Chunk> first_keys;          // Together, the `key_columns` of each block's first row.
};

/// A column for each key.
Chunk key_columns(const Chunk& rows, std::span<const SortKey> keys);

/// Cuts all runs at the same keys, into ranges that fit in memory. Sorting each range on its own then sorts them all,
/// on any number of threads. Thread-safe.
class RunMerge {
public:
    /// Rows that agree in the first `group_keys` keys are a group. A range holds whole groups, unless a group is long.
    /// Requires: there are rows.
    RunMerge(Runs runs, std::vector<SortKey> keys, std::size_t group_keys);

    std::size_t ranges() const { return cuts_.size() - 1; }
    /// If false, the range may go on with the last group of the one before.
    bool starts_group(std::size_t range) const { return cuts_[range].starts_group; }
    /// Of an average range: its bytes on disk, and `bytes_per_row` more.
    std::size_t range_weight(std::size_t bytes_per_row) const;
    /// The range's rows of each run in turn, so that a stable sort keeps equal rows in order. There may be none.
    Chunk read(std::size_t range) const;

private:
    /// A place among the blocks in the order of their first rows: before that block's first row, or before its group.
    struct Cut {
        std::size_t rank;
        bool starts_group;
    };

    bool in_same_group(std::size_t rank, std::size_t other_rank) const;
    /// How many of the block's `rows` come before the cut.
    std::size_t rows_before(Cut cut, std::size_t block, const Chunk& rows) const;

    Runs runs_;
    std::vector<SortKey> keys_;
    std::vector<SortKey> own_keys_;  // The same, for key columns.
    std::size_t group_keys_;
    Chunk first_keys_;
    CountedVector<std::uint32_t> blocks_by_rank_;
    CountedVector<std::uint32_t> ranks_;  // By block.
    std::vector<Cut> cuts_;
};

}  // namespace howdah
