#include "exec/operators/grouping/hash_lane.h"

#include <algorithm>
#include <numeric>

namespace howdah {
namespace {

/// Scattering a row costs so much more than collapsing a run that very short runs pay.
constexpr double short_run_rows = 1.2;

}  // namespace

HashLane::HashLane(const GrouperSpec& spec, std::span<const PackedFeed> feeds)
    : spec_(spec), feeds_(feeds), key_shape_(feeds[0].layout.key_shape()), table_(spec, key_shape_) {}

void HashLane::add(std::size_t feed, const Chunk& chunk) {
    const auto allows_scattering = [](const PackedFeed& later) { return later.is_packable || later.feed.has_states; };
    if (!is_scattering() && table_.keys.size() >= spec_.thresholds.groups_per_thread && feeds_[feed].is_packable &&
        std::ranges::all_of(feeds_, allows_scattering)) {
        start_scattering();
    }
    if (is_scattering()) {
        scatter(feed, chunk);
    } else {
        aggregate(feeds_[feed], chunk);
    }
}

void HashLane::start_scattering() {
    scattered_.clear();
    for (const PackedFeed& feed : feeds_) {
        scattered_.emplace_back(key_shape_, feed.layout.words());
    }
}

void HashLane::aggregate(const PackedFeed& feed, const Chunk& chunk) {
    pack(feed.layout, chunk, feed.keys, key_shape_.words);
    const Selection run_ends = collapse_runs(chunk.rows, feed.feed.calls.empty() ? 2 : long_run_rows);
    ids_.resize(run_ends.empty() ? chunk.rows : run_ends.size());
    table_.keys.find_or_add({.words = words_.data(), .count = ids_.size(), .word_stride = ids_.size()}, ids_.data());

    for (const auto& states : table_.states) {
        states->resize(table_.keys.size());
    }
    feed.feed.add(table_.states, chunk, {.ids = ids_, .run_ends = run_ends.data()});
}

void HashLane::scatter(std::size_t feed_index, const Chunk& chunk) {
    const PackedFeed& feed = feeds_[feed_index];
    std::size_t rows = chunk.rows;
    if (!feed.feed.arguments.empty()) {
        pack(feed.layout, chunk, feed.keys + feed.feed.arguments.size(), feed.layout.words());
    } else {
        pack(feed.layout, chunk, feed.keys, key_shape_.words);
        const Selection run_ends = collapse_runs(rows, short_run_rows);
        rows = run_ends.empty() ? rows : run_ends.size();
        words_.resize(feed.layout.words() * rows, 0);  // A length whose bits are zero is 1.
        if (feed.has_lengths && !run_ends.empty()) {
            Vector lengths = Vector::allocate(TypeId::uint32, rows);
            std::adjacent_difference(run_ends.begin(), run_ends.end(), lengths.mutable_values<std::uint32_t>());
            feed.layout.pack(feed.keys, lengths, words_.data());
        }
    }
    scattered_[feed_index].scatter({.words = words_.data(), .count = rows, .word_stride = rows});
}

void HashLane::pack(const RowLayout& layout, const Chunk& chunk, std::size_t columns, std::size_t words) {
    words_.assign(words * chunk.rows, 0);
    for (std::size_t column = 0; column < columns; ++column) {
        layout.pack(column, chunk.columns[column], words_.data());
    }
}

Selection HashLane::collapse_runs(std::size_t rows, double min_length) {
    const Selection ends = runs_.find(words_.data(), key_shape_.words, rows, min_length);
    if (!ends.empty()) {
        std::uint64_t* next = words_.data();
        for (std::size_t word = 0; word < key_shape_.words; ++word) {
            const std::uint64_t* source = &words_[word * rows];
            for (const std::uint32_t end : ends) {
                *next++ = source[end - 1];
            }
        }
        words_.resize(key_shape_.words * ends.size());
    }
    return ends;
}

std::size_t HashLane::scattered_rows() const {
    return std::transform_reduce(scattered_.begin(), scattered_.end(), std::size_t{0}, std::plus(),
                                 std::mem_fn(&PartitionedRows::rows));
}

std::size_t HashLane::scattered_bytes() const {
    return std::transform_reduce(scattered_.begin(), scattered_.end(), std::size_t{0}, std::plus(),
                                 std::mem_fn(&PartitionedRows::bytes));
}

void HashLane::partition_table() {
    const PackedRows keys = table_.keys.all_keys();
    CountedVector<std::uint8_t> partitions(keys.count);
    partition_starts_.fill(0);
    for (std::size_t group = 0; group < keys.count; ++group) {
        partitions[group] = partition_of(key_shape_.hash(keys, group));
        ++partition_starts_[partitions[group] + 1];
    }
    std::partial_sum(partition_starts_.begin(), partition_starts_.end(), partition_starts_.begin());
    groups_by_partition_.resize(keys.count);
    auto next = partition_starts_;
    for (std::uint32_t group = 0; group < keys.count; ++group) {
        groups_by_partition_[next[partitions[group]]++] = group;
    }
}

void HashLane::contribute(std::size_t partition, TableMerge& merge) const {
    const std::uint32_t* groups = groups_by_partition_.data();
    merge.add_groups(table_, {groups + partition_starts_[partition], groups + partition_starts_[partition + 1]});
    for (std::size_t feed = 0; feed < scattered_.size(); ++feed) {
        for (const PackedRows& block : scattered_[feed].blocks(partition)) {
            merge.add_rows(feeds_[feed], block);
        }
    }
}

void HashLane::relieve() {
    table_ = GroupTable(spec_, key_shape_);
    start_scattering();
}

}  // namespace howdah
