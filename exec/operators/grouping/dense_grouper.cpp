#include <algorithm>
#include <cstring>

#include "exec/operators/grouping/grouper.h"
#include "exec/operators/grouping/run_finder.h"

namespace howdah {
namespace {

struct alignas(64) Lane {
    CallStates states;                    // Made when the lane gets its first rows.
    CountedVector<std::uint8_t> is_used;  // For each group.
    RunFinder runs;
    CountedVector<std::uint32_t> run_ids;

    void grow(const GrouperSpec& spec, std::size_t groups) {
        if (groups <= is_used.size()) {
            return;
        }
        if (is_used.empty()) {
            states = make_call_states(spec);
        }
        is_used.resize(groups, 0);
        for (const auto& call : states) {
            call->resize(groups);
        }
    }
};

/// Each morsel is a range of groups, which it merges from the other lanes into the first.
class DenseStream final : public GroupStream {
public:
    DenseStream(const GrouperSpec& spec, std::vector<Lane>& lanes) : GroupStream(spec), lanes_(lanes) {}

    void start(std::size_t morsel) override {
        const std::size_t begin = morsel * spec().thresholds.morsel_rows;
        for (const Lane& lane : std::span(lanes_).subspan(1)) {
            const Selection groups = used_groups(lane, begin);
            if (groups.empty()) {
                continue;
            }
            for (std::size_t call = 0; call < lane.states.size(); ++call) {
                lanes_[0].states[call]->merge(*lane.states[call], groups, groups);
            }
            std::uint8_t* is_used = lanes_[0].is_used.data();
            for (const std::uint32_t group : groups) {
                is_used[group] = 1;
            }
        }
        give(used_groups(lanes_[0], begin));
    }

private:
    Selection used_groups(const Lane& lane, std::size_t begin) {
        if (begin >= lane.is_used.size()) {
            return {};
        }
        groups_.resize(std::min(spec().thresholds.morsel_rows, lane.is_used.size() - begin));
        groups_.resize(select_flagged(&lane.is_used[begin], groups_.size(), groups_.data()));
        for (std::uint32_t& group : groups_) {
            group += static_cast<std::uint32_t>(begin);
        }
        return groups_;
    }

    Vector keys(std::size_t /*key*/, Selection groups) override {
        Vector keys = Vector::allocate(TypeId::uint32, groups.size());
        std::ranges::copy(groups, keys.mutable_values<std::uint32_t>());
        return keys;
    }

    const States& states(std::size_t call) override { return *lanes_[0].states[call]; }

    std::vector<Lane>& lanes_;
    CountedVector<std::uint32_t> groups_;
};

class DenseGrouper final : public Grouper {
public:
    explicit DenseGrouper(GrouperSpec spec) : spec_(std::move(spec)), lanes_(spec_.lanes) {
        if (spec_.keys.empty()) {  // The one group is there even if no row comes.
            lanes_[0].grow(spec_, 1);
            lanes_[0].is_used[0] = 1;
        }
    }

    void add(std::size_t lane_index, std::size_t feed, const Chunk& chunk) override {
        Lane& lane = lanes_[lane_index];
        const std::uint32_t only_group = 0;
        const auto rows = static_cast<std::uint32_t>(chunk.rows);
        const Vector keys = spec_.keys.empty() ? Vector() : chunk.columns[0].flatten();
        const Groups groups = spec_.keys.empty() ? Groups{.ids = {&only_group, 1}, .run_ends = &rows}
                                                 : groups_of({keys.values<std::uint32_t>(), rows}, lane);
        std::uint32_t last_group = 0;
        for (const std::uint32_t group : groups.ids) {
            last_group = std::max(last_group, group);
        }
        lane.grow(spec_, std::size_t{last_group} + 1);
        std::uint8_t* is_used = lane.is_used.data();
        for (const std::uint32_t group : groups.ids) {
            is_used[group] = 1;
        }
        spec_.feeds[feed].add(lane.states, chunk, groups);
    }

    std::size_t groups_seen(std::size_t lane) const override { return lanes_[lane].is_used.empty() ? 0 : 1; }

    void give_states() override { spec_.give_states(); }

    std::size_t prepare() override {
        for (const Lane& lane : lanes_) {
            lanes_[0].grow(spec_, lane.is_used.size());
        }
        return (lanes_[0].is_used.size() + spec_.thresholds.morsel_rows - 1) / spec_.thresholds.morsel_rows;
    }

    std::unique_ptr<Stream> open() override { return std::make_unique<DenseStream>(spec_, lanes_); }

private:
    static Groups groups_of(Selection keys, Lane& lane) {
        const Selection ends = lane.runs.find(keys.data(), 1, keys.size(), long_run_rows);
        if (ends.empty()) {
            return {.ids = keys};
        }
        lane.run_ids.resize(ends.size());
        std::ranges::transform(ends, lane.run_ids.begin(), [&](std::uint32_t end) { return keys[end - 1]; });
        return {.ids = lane.run_ids, .run_ends = ends.data()};
    }

    GrouperSpec spec_;
    std::vector<Lane> lanes_;
};

}  // namespace

std::unique_ptr<Grouper> make_dense_grouper(GrouperSpec spec) {
    return std::make_unique<DenseGrouper>(std::move(spec));
}

}  // namespace howdah
