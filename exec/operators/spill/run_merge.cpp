#include "exec/operators/spill/run_merge.h"

#include <algorithm>

namespace howdah {
namespace {

/// Each range also reads the block of each run that its start falls in, which this keeps to a fifth of all.
constexpr std::size_t range_blocks_per_run = 4;
constexpr std::size_t fewest_range_blocks = 16;

}  // namespace

Chunk key_columns(const Chunk& rows, std::span<const SortKey> keys) {
    Chunk picked{.columns = std::vector<Vector>(keys.size()), .rows = rows.rows};
    std::ranges::transform(keys, picked.columns.begin(), [&](const SortKey& key) { return rows.columns[key.column]; });
    return picked;
}

RunMerge::RunMerge(Runs runs, std::vector<SortKey> keys, std::size_t group_keys)
    : runs_(std::move(runs)),
      keys_(std::move(keys)),
      own_keys_(keys_),
      group_keys_(group_keys),
      first_keys_(concatenate(runs_.first_keys)),
      ranks_(first_keys_.rows) {
    for (std::size_t key = 0; key < own_keys_.size(); ++key) {
        own_keys_[key].column = key;
    }
    blocks_by_rank_ = sorted_order(first_keys_, own_keys_);
    for (std::uint32_t rank = 0; rank < ranks_.size(); ++rank) {
        ranks_[blocks_by_rank_[rank]] = rank;
    }

    const std::size_t step = std::max(range_blocks_per_run * runs_.starts.size(), fewest_range_blocks);
    cuts_.push_back({0, true});
    for (std::size_t rank = step; rank < ranks_.size(); rank += step) {
        const bool starts_group = !in_same_group(rank, cuts_.back().rank);
        while (starts_group && in_same_group(rank, rank - 1)) {
            --rank;
        }
        cuts_.push_back({rank, starts_group});
    }
    cuts_.push_back({ranks_.size(), true});
    runs_.starts.push_back(runs_.blocks.size());
}

std::size_t RunMerge::range_weight(std::size_t bytes_per_row) const {
    std::size_t bytes = 0;
    for (const BlockStore::Block& block : runs_.blocks) {
        bytes += block.bytes + block.rows * bytes_per_row;
    }
    return bytes / ranges();
}

Chunk RunMerge::read(std::size_t range) const {
    const Cut from = cuts_[range];
    const Cut to = cuts_[range + 1];
    std::vector<Chunk> chunks;
    for (std::size_t run = 0; run + 1 < runs_.starts.size(); ++run) {
        const auto first_block_after = [&](Cut cut) -> std::size_t {
            const std::uint32_t* ranks = ranks_.data();
            return std::lower_bound(ranks + runs_.starts[run], ranks + runs_.starts[run + 1], cut.rank) - ranks;
        };
        const std::size_t first = std::max(first_block_after(from), runs_.starts[run] + 1) - 1;
        const std::size_t end = first_block_after(to);
        for (std::size_t block = first; block < end; ++block) {
            const Chunk rows = runs_.store->read(runs_.blocks[block]);
            const std::size_t begin = block == first ? rows_before(from, block, rows) : 0;
            chunks.push_back(rows.slice(begin, (block + 1 == end ? rows_before(to, block, rows) : rows.rows) - begin));
        }
    }
    return concatenate(chunks);
}

bool RunMerge::in_same_group(std::size_t rank, std::size_t other_rank) const {
    return compare_rows(first_keys_, blocks_by_rank_[rank], first_keys_, blocks_by_rank_[other_rank],
                        std::span(own_keys_).first(group_keys_)) == 0;
}

std::size_t RunMerge::rows_before(Cut cut, std::size_t block, const Chunk& rows) const {
    if (cut.rank == ranks_.size()) {
        return rows.rows;
    }
    const std::size_t cut_block = blocks_by_rank_[cut.rank];
    const std::span<const SortKey> compared = std::span(own_keys_).first(cut.starts_group ? group_keys_ : keys_.size());
    const int greatest_order = !cut.starts_group && block < cut_block ? 0 : -1;
    const Chunk keys = key_columns(rows, keys_);
    std::size_t low = 0;
    for (std::size_t high = rows.rows; low < high;) {
        const std::size_t middle = (low + high) / 2;
        if (compare_rows(keys, middle, first_keys_, cut_block, compared) <= greatest_order) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

}  // namespace howdah
