// Any aggregate over any frames, by merging states.
#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "core/chunk.h"
#include "exec/aggregates/aggregator.h"
#include "exec/aggregates/row_bytes.h"
#include "exec/aggregates/window_function.h"

namespace howdah {
namespace {

using Ids = CountedVector<std::uint32_t>;

/// States that keep their values are built for frames of only about this many rows at a time.
constexpr std::size_t max_kept_rows = 1 << 20;

Ids ids_below(std::size_t count) {
    Ids ids(count);
    std::iota(ids.begin(), ids.end(), 0);
    return ids;
}

std::unique_ptr<States> empty_states(const Aggregator& aggregator, std::size_t groups) {
    std::unique_ptr<States> states = aggregator.make_states();
    states->resize(groups);
    return states;
}

/// Fills `target`, which has an empty state for each of `frames`. Batches come in order.
class FrameSource {
public:
    virtual ~FrameSource() = default;
    virtual void fill(std::span<const RowInterval> frames, States& target) = 0;
};

/// For frames that start with their partition and never shrink within it: one state runs along each partition.
class RunningFrames final : public FrameSource {
public:
    /// `aggregator` is the one without repeats, if `whole` has one.
    RunningFrames(const Aggregator& aggregator, const Aggregator& whole, const WindowRows& rows)
        : aggregator_(aggregator),
          rows_(rows),
          running_(empty_states(aggregator, 1)),
          skips_repeats_(&aggregator != &whole) {
        if (skips_repeats_) {
            std::vector<Type> types(rows.arguments.size());
            std::ranges::transform(rows.arguments, types.begin(), &Vector::type);
            encoded_ = encode_rows(rows.arguments, types);
        }
    }

    void fill(std::span<const RowInterval> frames, States& target) override {
        const RowInterval before = last_;
        const std::unique_ptr<States> steps = aggregate_steps(frames);
        const std::uint32_t only = 0;
        for (std::uint32_t index = 0; index < frames.size(); ++index) {
            if (frames[index].begin != (index == 0 ? before : frames[index - 1]).begin) {
                running_->resize(0);
                running_->resize(1);
            }
            running_->merge(*steps, {&index, 1}, {&only, 1});
            target.merge(*running_, {&only, 1}, {&index, 1});
        }
    }

private:
    /// For each frame, the state of the rows that it has and the frame before it has not.
    std::unique_ptr<States> aggregate_steps(std::span<const RowInterval> frames) {
        Ids rows;
        Ids ids;
        for (std::uint32_t index = 0; index < frames.size(); ++index) {
            if (frames[index].begin != last_.begin) {
                last_ = {frames[index].begin, frames[index].begin};
                seen_ = {};
            }
            for (; last_.end < frames[index].end; ++last_.end) {
                if (!skips_repeats_ || seen_.insert(encoded_.string_at(last_.end)).second) {
                    rows.push_back(last_.end);
                    ids.push_back(index);
                }
            }
        }
        std::unique_ptr<States> steps = empty_states(aggregator_, frames.size());
        if (!rows.empty()) {
            const Chunk all{.columns = {rows_.arguments.begin(), rows_.arguments.end()}, .rows = rows_.size()};
            steps->add(all.take(rows).columns, {.ids = ids});
        }
        return steps;
    }

    const Aggregator& aggregator_;
    const WindowRows& rows_;
    std::unique_ptr<States> running_;
    RowInterval last_;  // The rows in `running_`.
    bool skips_repeats_;
    Vector encoded_;
    std::unordered_set<std::string_view, std::hash<std::string_view>, std::equal_to<>,
                       CountedAllocator<std::string_view>>
        seen_;
};

/// For any frames. Level 0 has a state for each row, and each further level one for every `fanout` of the level below,
/// so a frame is a few states from each level.
class FrameTree final : public FrameSource {
public:
    FrameTree(const Aggregator& aggregator, const WindowRows& rows) {
        Ids ids = ids_below(rows.size());
        levels_.push_back(empty_states(aggregator, ids.size()));
        levels_[0]->add(rows.arguments, {.ids = ids});
        const std::uint32_t widest = std::ranges::max(rows.frames, {}, &RowInterval::size).size();
        for (std::uint64_t span = fanout; span <= widest; span *= fanout) {
            Ids parents(ids.size());
            std::ranges::transform(ids, parents.begin(), [](std::uint32_t id) { return id / fanout; });
            levels_.push_back(empty_states(aggregator, parents.back() + 1));
            levels_.back()->merge(*levels_[levels_.size() - 2], ids, parents);
            ids.resize(parents.back() + 1);
        }
    }

    void fill(std::span<const RowInterval> frames, States& target) override { fill_from(0, frames, target); }

private:
    static constexpr std::uint32_t fanout = 4;

    /// Merges the ragged start of each range, then its middle from the next level, then its ragged end.
    void fill_from(std::size_t level, std::span<const RowInterval> ranges, States& target) const {
        std::vector<RowInterval> starts(ranges.begin(), ranges.end());
        std::vector<RowInterval> middles(ranges.size());
        std::vector<RowInterval> ends(ranges.size());
        bool has_middles = false;
        for (std::size_t index = 0; index < ranges.size() && level + 1 < levels_.size(); ++index) {
            const RowInterval parents{(ranges[index].begin + fanout - 1) / fanout, ranges[index].end / fanout};
            if (parents.begin < parents.end) {
                starts[index].end = parents.begin * fanout;
                middles[index] = parents;
                ends[index] = {parents.end * fanout, ranges[index].end};
                has_middles = true;
            }
        }
        merge_ranges(level, starts, target);
        if (has_middles) {
            fill_from(level + 1, middles, target);
            merge_ranges(level, ends, target);
        }
    }

    void merge_ranges(std::size_t level, std::span<const RowInterval> ranges, States& target) const {
        const std::size_t total =
            std::accumulate(ranges.begin(), ranges.end(), std::size_t{0},
                            [](std::size_t sum, RowInterval range) { return sum + range.size(); });
        Ids from(total);
        Ids to(total);
        for (std::uint32_t index = 0, next = 0; index < ranges.size(); ++index) {
#pragma clang loop vectorize(disable) unroll(disable)
            for (std::uint32_t state = ranges[index].begin; state < ranges[index].end; ++state, ++next) {
                from[next] = state;
                to[next] = index;
            }
        }
        target.merge(*levels_[level], from, to);
    }

    std::vector<std::unique_ptr<States>> levels_;
};

bool are_running(const WindowRows& rows) {
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        const bool shrinks = row > rows.partitions[row].begin && rows.frames[row].end < rows.frames[row - 1].end;
        if (rows.frames[row].begin != rows.partitions[row].begin || shrinks) {
            return false;
        }
    }
    return true;
}

std::size_t batch_size(const Aggregator& aggregator, std::span<const RowInterval> frames) {
    std::size_t count = 0;
    for (std::size_t rows = 0; count < std::min(frames.size(), chunk_rows) && rows < max_kept_rows; ++count) {
        rows += aggregator.keeps_values ? frames[count].size() : 0;
    }
    return count;
}

}  // namespace

Vector aggregate_frames(const Aggregator& aggregator, const WindowRows& rows) {
    CountedVector<RowInterval> frames;  // Rows with the same frame, such as peers, share its result.
    Ids frame_of_row(rows.size());
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        if (frames.empty() || frames.back() != rows.frames[row]) {
            frames.push_back(rows.frames[row]);
        }
        frame_of_row[row] = frames.size() - 1;
    }

    const bool is_running = are_running(rows);
    const Aggregator& used = is_running && aggregator.without_repeats ? *aggregator.without_repeats : aggregator;
    const std::unique_ptr<FrameSource> source =
        is_running ? std::unique_ptr<FrameSource>(std::make_unique<RunningFrames>(used, aggregator, rows))
                   : std::make_unique<FrameTree>(used, rows);
    std::vector<Vector> results;
    for (std::span<const RowInterval> rest = frames; !rest.empty(); rest = rest.subspan(results.back().size())) {
        if (rows.cancellation != nullptr) {
            rows.cancellation->check();
        }
        const std::size_t count = batch_size(used, rest);
        const std::unique_ptr<States> states = empty_states(used, count);
        source->fill(rest.first(count), *states);
        results.push_back(states->results(ids_below(count)));
    }
    const Vector all = concatenate(aggregator.result, results);
    return frames.size() == rows.size() ? all : all.take(frame_of_row);
}

}  // namespace howdah
