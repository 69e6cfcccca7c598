#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/memory.h"
#include "exec/operators/grouping/packed_rows.h"

namespace howdah {

inline constexpr std::size_t partition_count = 256;

inline std::size_t partition_of(std::uint64_t hash) {
    return hash >> 56;
}

/// One thread's packed rows, split by the hash of their keys so that each part's groups fit in the cache.
class PartitionedRows {
public:
    PartitionedRows(KeyShape<> key_shape, std::size_t words) : key_shape_(key_shape), words_(words) {}

    void scatter(const PackedRows& rows);

    std::size_t rows() const { return rows_; }
    std::size_t bytes() const { return rows_ * words_ * sizeof(std::uint64_t); }
    /// The rows of one partition, in the order in which they came.
    std::vector<PackedRows> blocks(std::size_t partition) const;

private:
    /// The free part of a partition's last block.
    struct Cursor {
        std::uint64_t* next = nullptr;
        std::uint64_t* end = nullptr;
    };

    void start_block(std::size_t partition);

    KeyShape<> key_shape_;
    std::size_t words_;
    std::size_t rows_ = 0;
    std::array<Cursor, partition_count> cursors_;
    std::array<std::vector<const std::uint64_t*>, partition_count> blocks_;
    std::vector<Buffer> slabs_;  // The blocks are cut from these.
    Cursor slab_;
    CountedVector<std::uint8_t> partitions_;  // Of the rows being scattered.
};

}  // namespace howdah
