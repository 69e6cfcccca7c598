#include <algorithm>
#include <bit>
#include <mutex>
#include <numeric>

#include "core/parallel.h"
#include "exec/operators/grouping/hash_lane.h"

namespace howdah {
namespace {

using Lanes = std::vector<std::unique_ptr<HashLane>>;

/// The groups of one partition that lanes have been relieved of.
struct Settled {
    std::mutex mutex;
    std::optional<GroupTable> table;  // Guarded by mutex while rows are added.
};

/// Decodes the keys of whichever table it is giving.
class TableStream : public GroupStream {
public:
    TableStream(const GrouperSpec& spec, const RowLayout& layout) : GroupStream(spec), layout_(layout) {}

protected:
    void give_table(const GroupTable& table, std::size_t begin, std::size_t end) {
        keys_ = &table.keys;
        give_range(begin, std::min(end, table.keys.size()));
    }

private:
    Vector keys(std::size_t key, Selection groups) final { return layout_.unpack(key, keys_->keys(groups, buffer_)); }

    const RowLayout& layout_;
    const KeyTable* keys_ = nullptr;
    CountedVector<std::uint64_t> buffer_;
};

/// Each morsel is a range of one table that holds all the groups.
class WholeTableStream final : public TableStream {
public:
    WholeTableStream(const GrouperSpec& spec, const RowLayout& layout, const GroupTable& table)
        : TableStream(spec, layout), table_(table) {}

    void start(std::size_t morsel) override {
        const std::size_t size = spec().thresholds.morsel_rows;
        give_table(table_, morsel * size, (morsel + 1) * size);
    }

private:
    const States& states(std::size_t call) override { return *table_.states[call]; }

    const GroupTable& table_;
};

/// Each morsel is some partitions, which it aggregates in a table that it uses again and again.
class PartitionStream final : public TableStream {
public:
    PartitionStream(const GrouperSpec& spec, const RowLayout& layout, const Lanes& lanes, std::span<Settled> settled,
                    std::size_t partitions_per_morsel)
        : TableStream(spec, layout),
          lanes_(lanes),
          settled_(settled),
          partitions_per_morsel_(partitions_per_morsel),
          table_(spec, layout.key_shape()) {}

    void start(std::size_t morsel) override {
        if (settled_.empty()) {
            table_.keys.clear();
            std::ranges::for_each(table_.states, [](const auto& states) { states->resize(0); });
        } else {
            table_ = std::move(*settled_[morsel].table);
        }
        merge_.start(table_);
        for (std::size_t index = 0; index < partitions_per_morsel_; ++index) {
            for (const auto& lane : lanes_) {
                lane->contribute(morsel * partitions_per_morsel_ + index, merge_);
            }
        }
        give_table(table_, 0, table_.keys.size());
    }

private:
    const States& states(std::size_t call) override { return merge_.complete(call); }

    const Lanes& lanes_;
    std::span<Settled> settled_;
    std::size_t partitions_per_morsel_;
    GroupTable table_;
    TableMerge merge_;
};

class HashGrouper final : public Grouper {
public:
    explicit HashGrouper(GrouperSpec spec) : spec_(std::move(spec)), lanes_(spec_.lanes) {
        for (const Feed& feed : spec_.feeds) {
            feeds_.emplace_back(spec_, feed);
        }
    }

    void add(std::size_t lane_index, std::size_t feed, const Chunk& chunk) override {
        std::unique_ptr<HashLane>& lane = lanes_[lane_index];
        if (!lane) {
            lane = std::make_unique<HashLane>(spec_, feeds_);
        }
        lane->add(feed, chunk);
        if (lane->scattered_bytes() > spec_.thresholds.scattered_bytes) {
            settle(*lane, lane_index * partition_count / spec_.lanes);
        }
    }

    std::size_t groups_seen(std::size_t lane) const override {
        return lanes_[lane] ? lanes_[lane]->table().keys.size() : 0;
    }

    void give_states() override { spec_.give_states(); }

    std::size_t prepare() override {
        std::erase(lanes_, nullptr);
        if (lanes_.empty()) {
            return 0;
        }
        const std::size_t morsel_rows = spec_.thresholds.morsel_rows;
        std::size_t rows = 0;
        for (const auto& lane : lanes_) {
            rows += lane->table().keys.size() + lane->scattered_rows();
        }
        if (std::ranges::none_of(lanes_, &HashLane::is_scattering) && rows - groups_seen(0) <= morsel_rows) {
            merge_into_first_lane();
            return (groups_seen(0) + morsel_rows - 1) / morsel_rows;
        }
        parallel_for(lanes_.size(), [&](std::size_t lane) { lanes_[lane]->partition_table(); });
        const std::size_t morsels =
            settled_.empty() ? std::min(std::bit_ceil(rows / morsel_rows), partition_count) : partition_count;
        partitions_per_morsel_ = partition_count / morsels;
        return morsels;
    }

    std::unique_ptr<Stream> open() override {
        const RowLayout& layout = feeds_[0].layout;
        if (partitions_per_morsel_ == 0 && !lanes_.empty()) {
            return std::make_unique<WholeTableStream>(spec_, layout, lanes_[0]->table());
        }
        return std::make_unique<PartitionStream>(spec_, layout, lanes_, settled_, partitions_per_morsel_);
    }

private:
    /// Reduces a lane's rows to groups, so that memory follows the number of groups and not of rows.
    /// Lanes begin at different partitions, and so rarely wait for each other.
    void settle(HashLane& lane, std::size_t first_partition) {
        std::call_once(has_settled_, [&] {
            settled_ = std::vector<Settled>(partition_count);
            for (Settled& partition : settled_) {
                partition.table.emplace(spec_, feeds_[0].layout.key_shape());
            }
        });
        lane.partition_table();
        TableMerge merge;
        for (std::size_t index = 0; index < partition_count; ++index) {
            const std::size_t partition = (first_partition + index) % partition_count;
            const std::scoped_lock lock(settled_[partition].mutex);
            merge.start(*settled_[partition].table);
            lane.contribute(partition, merge);
            merge.complete_all();
        }
        lane.relieve();
    }

    void merge_into_first_lane() {
        TableMerge merge;
        for (const auto& lane : std::span(lanes_).subspan(1)) {
            CountedVector<std::uint32_t> groups(lane->table().keys.size());
            std::iota(groups.begin(), groups.end(), 0);
            merge.start(lanes_[0]->table());
            merge.add_groups(lane->table(), groups);
            merge.complete_all();
        }
    }

    GrouperSpec spec_;
    std::vector<PackedFeed> feeds_;
    Lanes lanes_;  // Each is made when it gets its first rows.
    std::once_flag has_settled_;
    std::vector<Settled> settled_;           // Empty, or one for each partition.
    std::size_t partitions_per_morsel_ = 0;  // 0 if the first lane's table holds all the groups.
};

}  // namespace

std::unique_ptr<Grouper> make_hash_grouper(GrouperSpec spec) {
    return std::make_unique<HashGrouper>(std::move(spec));
}

}  // namespace howdah
