#include "exec/operators/grouping/partitioned_rows.h"

namespace howdah {
namespace {

/// Not a power of two, so that the cursors do not compete for the same few sets of the cache.
constexpr std::size_t block_rows = 1000;
constexpr std::size_t slab_bytes = (2 << 20) - padding_bytes;
constexpr std::size_t prefetch_words = 16;

}  // namespace

void PartitionedRows::scatter(const PackedRows& rows) {
    partitions_.resize(rows.count);
    visit_key_shape(key_shape_, [rows, partitions = partitions_.data()](auto shape) {
#pragma clang loop vectorize(disable)  // SIMD has no 128-bit product.
        for (std::size_t row = 0; row < rows.count; ++row) {
            partitions[row] = partition_of(shape.hash(rows, row));
        }
    });
    visit_word_count(words_, [this, rows, partitions = partitions_.data()](auto words) {
        for (std::size_t row = 0; row < rows.count; ++row) {
            Cursor& cursor = cursors_[partitions[row]];
            if (cursor.next == cursor.end) [[unlikely]] {
                start_block(partitions[row]);
            }
            std::uint64_t* place = cursor.next;
            cursor.next += words;
            __builtin_prefetch(place + prefetch_words, 1);
            for (std::size_t word = 0; word < words; ++word) {
                place[word] = rows.at(row, word);
            }
        }
    });
    rows_ += rows.count;
}

[[gnu::noinline]] void PartitionedRows::start_block(std::size_t partition) {
    const std::size_t block_words = block_rows * words_;
    if (static_cast<std::size_t>(slab_.end - slab_.next) < block_words) {
        const std::size_t slab_words = std::max(block_words, slab_bytes / sizeof(std::uint64_t));
        slab_.next = slabs_.emplace_back(slab_words * sizeof(std::uint64_t)).as<std::uint64_t>();
        slab_.end = slab_.next + slab_words;
    }
    blocks_[partition].push_back(slab_.next);
    cursors_[partition] = {slab_.next, slab_.next + block_words};
    slab_.next += block_words;
}

std::vector<PackedRows> PartitionedRows::blocks(std::size_t partition) const {
    std::vector<PackedRows> blocks;
    blocks.reserve(blocks_[partition].size());
    for (const std::uint64_t* block : blocks_[partition]) {
        if (!blocks.empty()) {
            blocks.back().upcoming = block;
        }
        blocks.push_back({block, block_rows, words_});
    }
    if (!blocks.empty()) {
        blocks.back().count = (cursors_[partition].next - blocks.back().words) / words_;
    }
    return blocks;
}

}  // namespace howdah
