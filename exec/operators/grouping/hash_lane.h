#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "exec/operators/grouping/group_table.h"
#include "exec/operators/grouping/partitioned_rows.h"
#include "exec/operators/grouping/run_finder.h"

namespace howdah {

/// What one thread of a hash grouper has taken in. Its first rows go into a table of its own. Once that holds many
/// groups it takes no more, and rows are scattered as they are: a table out of cache costs more than it saves.
class HashLane {
public:
    HashLane(const GrouperSpec& spec, std::span<const PackedFeed> feeds);

    void add(std::size_t feed, const Chunk& chunk);

    GroupTable& table() { return table_; }
    bool is_scattering() const { return !scattered_.empty(); }
    std::size_t scattered_rows() const;
    std::size_t scattered_bytes() const;

    /// Sorts the table's groups by partition. Requires: the table takes no more rows.
    void partition_table();
    /// Adds to `merge` what it has not yet been relieved of in one partition. Requires: `partition_table` has run.
    void contribute(std::size_t partition, TableMerge& merge) const;
    /// Drops all that `contribute` gives.
    void relieve();

private:
    void start_scattering();
    void aggregate(const PackedFeed& feed, const Chunk& chunk);
    void scatter(std::size_t feed, const Chunk& chunk);
    /// Packs the first `columns` of the chunk into rows of `words` words, in `words_`.
    void pack(const RowLayout& layout, const Chunk& chunk, std::size_t columns, std::size_t words);
    /// Keeps one row of each run in `words_`, if runs are as long as `min_length`. Gives their ends, or nothing.
    Selection collapse_runs(std::size_t rows, double min_length);

    const GrouperSpec& spec_;
    std::span<const PackedFeed> feeds_;
    KeyShape<> key_shape_;
    GroupTable table_;
    std::vector<PartitionedRows> scattered_;  // For each feed.

    CountedVector<std::uint32_t> groups_by_partition_;
    std::array<std::uint32_t, partition_count + 1> partition_starts_{};

    RunFinder runs_;
    CountedVector<std::uint64_t> words_;  // The chunk at hand, word after word.
    CountedVector<std::uint32_t> ids_;
};

}  // namespace howdah
