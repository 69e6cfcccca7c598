#include "exec/operators/spill/partitions.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/hash.h"
#include "exec/operators/sources.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

constexpr std::size_t most_batch_bytes = 4 << 20;
/// The batches of all lanes take this share of the memory limit, and their copies twice that.
constexpr std::size_t batch_share = 48;

/// A power of two. Later rounds need few, and so does a batch that is too small for many useful blocks.
std::size_t partition_count(std::size_t batch_bytes, unsigned depth) {
    constexpr std::size_t useful_block_bytes = 16 << 10;
    return std::clamp<std::size_t>(depth == 0 ? std::bit_floor(batch_bytes / useful_block_bytes) : 0, 16, 128);
}

/// Appends each row's partition. The hash is mixed again, since a partition's own tables use the plain one.
void find_partitions(const Chunk& chunk, std::span<const std::size_t> keys, unsigned depth, std::size_t count,
                     CountedVector<std::uint8_t>& partitions) {
    std::vector<Vector> columns(keys.size());
    std::ranges::transform(keys, columns.begin(), [&](std::size_t key) { return chunk.columns[key]; });
    CountedVector<std::uint64_t> hashes(chunk.rows);
    hash_rows(columns, hashes.data());
    partitions.resize(partitions.size() + chunk.rows);
    std::ranges::transform(hashes, partitions.data() + partitions.size() - chunk.rows, [=](std::uint64_t hash) {
        return (hash_integer(hash + depth * 0x9e3779b97f4a7c15) >> 32) & (count - 1);
    });
}

}  // namespace

Partitions::Partitions(std::vector<std::size_t> keys, std::size_t stored_columns, const SpillGauge& gauge,
                       const QueryContext& context)
    : keys_(std::move(keys)),
      stored_columns_(stored_columns),
      depth_(gauge.depth()),
      batch_bytes_(std::min(gauge.limit() / batch_share / context.threads(), most_batch_bytes)),
      context_(context),
      lanes_(context.threads()),
      blocks_(partition_count(batch_bytes_, depth_)) {}

void Partitions::Batch::add(Chunk chunk) {
    bytes += chunk.byte_size();
    chunks.push_back(std::move(chunk));
}

void Partitions::add(std::size_t lane, Chunk chunk) {
    // The few rows that have passed a filter must not keep the strings of all the others alive.
    lanes_[lane].add(chunk.rows < chunk_rows / 4 ? chunk.compact() : std::move(chunk));
    if (lanes_[lane].bytes >= batch_bytes_) {
        note(write(std::exchange(lanes_[lane], {})));
    }
}

void Partitions::flush() {
    parallel_for(
        lanes_.size(), [&](std::size_t lane) { note(write(std::exchange(lanes_[lane], {}))); }, context_.threads());
}

void Partitions::add_in_order(std::span<const Chunk> chunks) {
    std::vector<Batch> batches(1);
    for (const Chunk& chunk : chunks) {
        (batches.back().bytes < batch_bytes_ ? batches.back() : batches.emplace_back()).add(chunk);
    }
    std::vector<Blocks> written(batches.size());
    parallel_for(
        batches.size(), [&](std::size_t batch) { written[batch] = write(batches[batch]); }, context_.threads());
    std::ranges::for_each(written, [&](const Blocks& blocks) { note(blocks); });
}

Partitions::Blocks Partitions::write(const Batch& batch) {
    if (batch.chunks.empty()) {
        return {};
    }
    context_.check_cancelled();
    CountedVector<std::uint8_t> partitions;
    for (const Chunk& chunk : batch.chunks) {
        find_partitions(chunk, keys_, depth_, count(), partitions);
    }
    std::vector<std::uint32_t> starts(count() + 1);
    for (const std::uint8_t partition : partitions) {
        ++starts[partition + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    CountedVector<std::uint32_t> order(partitions.size());
    auto next = starts;
    for (std::uint32_t row = 0; row < order.size(); ++row) {
        order[next[partitions[row]]++] = row;
    }

    Chunk divided{.rows = order.size()};
    for (std::size_t column = 0; column < stored_columns_; ++column) {
        divided.columns.push_back(
            whole_column(batch.chunks, column, batch.chunks[0].columns[column].type()).take(order));
    }
    std::vector<Chunk> pieces(count());
    for (std::size_t partition = 0; partition < count(); ++partition) {
        pieces[partition] = divided.slice(starts[partition], starts[partition + 1] - starts[partition]);
    }
    return store_.write(pieces);
}

void Partitions::note(const Blocks& blocks) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t partition = 0; partition < blocks.size(); ++partition) {
        if (blocks[partition].rows > 0) {
            blocks_[partition].push_back(blocks[partition]);
        }
    }
}

std::size_t Partitions::weight(std::size_t partition, std::size_t bytes_per_row) const {
    std::size_t bytes = 0;
    for (const BlockStore::Block& block : blocks_[partition]) {
        bytes += block.bytes + block.rows * bytes_per_row;
    }
    return bytes;
}

std::size_t Partitions::total_weight(std::size_t bytes_per_row) const {
    std::size_t bytes = 0;
    for (std::size_t partition = 0; partition < count(); ++partition) {
        bytes += weight(partition, bytes_per_row);
    }
    return bytes;
}

OperatorPointer Partitions::read(std::size_t partition) const {
    return make_generated([this, &blocks = blocks_[partition], next = std::size_t{0}]() mutable {
        return next < blocks.size() ? std::optional(store_.read(blocks[next++])) : std::nullopt;
    });
}

}  // namespace howdah
