#include "exec/operators/grouping/grouping.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "exec/operators/cursor.h"
#include "exec/operators/grouping/grouper.h"
#include "exec/operators/grouping/key_coder.h"
#include "exec/operators/grouping/key_window.h"
#include "exec/operators/grouping/row_layout.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

/// Each lane of a dense grouper has states for every group, which is too much memory with many lanes.
constexpr std::size_t max_dense_lanes = 8;

using Positions = std::vector<std::size_t>;

/// Appends `position` unless it is there, and returns where it is.
std::size_t place_of(std::size_t position, Positions& positions) {
    const std::size_t place = std::ranges::find(positions, position) - positions.begin();
    if (place == positions.size()) {
        positions.push_back(position);
    }
    return place;
}

/// The calls that skip repeats of the same arguments. A Grouper of their own has those arguments as further keys,
/// and its groups, which are the distinct rows, are then a feed of the main one.
struct DistinctCalls {
    Positions arguments;
    Feed feed;
    std::unique_ptr<Grouper> grouper;
};

/// Ends the reading of the input early.
struct EnoughGroups {};

class Grouping final : public Operator {
public:
    Grouping(OperatorPointer input, GroupingSpec spec, const QueryContext& context)
        : input_(std::move(input)), spec_(std::move(spec)), context_(context), lanes_(context.threads()) {}

    std::size_t prepare() override {
        plan_calls();
        read_input();
        for (std::size_t index = 0; index < distinct_.size(); ++index) {
            feed_distinct_rows(distinct_[index], 1 + index);
        }
        return grouper_->prepare();
    }

    std::unique_ptr<Stream> open() override { return std::make_unique<DecodingStream>(*this); }

    std::string describe() const override {
        std::string text = fmt::format("Group by {} key{}", spec_.keys, spec_.keys == 1 ? "" : "s");
        for (const GroupingCall& call : spec_.calls) {
            text += (&call == spec_.calls.data() ? ": " : ", ") + call.function->name;
        }
        return text;
    }

    std::vector<const Operator*> inputs() const override { return {input_.get()}; }

private:
    class DecodingStream final : public Stream {
    public:
        explicit DecodingStream(const Grouping& grouping) : grouping_(grouping), groups_(grouping.grouper_->open()) {}

        void start(std::size_t morsel) override { groups_->start(morsel); }
        std::optional<Chunk> next() override {
            std::optional<Chunk> chunk = groups_->next();
            for (std::size_t key = 0; chunk && key < grouping_.spec_.keys; ++key) {
                grouping_.decode(key, chunk->columns[key]);
            }
            return chunk;
        }

    private:
        const Grouping& grouping_;
        std::unique_ptr<Stream> groups_;
    };

    void plan_calls() {
        coders_.resize(spec_.columns.size());
        GrouperSpec main{.output_keys = spec_.keys};
        Feed plain;
        for (const GroupingCall& call : spec_.calls) {
            const Aggregator& whole = *call.function->aggregator;
            // Removing repeats by partition loses the rows' order, which a sorted input asks to keep.
            const bool is_split = whole.without_repeats && !(whole.shows_order && spec_.is_input_sorted);
            const Aggregator& aggregator = is_split ? *whole.without_repeats : whole;
            if (is_split) {
                DistinctCalls& distinct = distinct_calls_for(call.arguments);
                add_call(distinct.feed, main.aggregators.size(), aggregator, call.arguments, distinct.arguments);
            } else {
                add_call(plain, main.aggregators.size(), aggregator, call.arguments, plain_arguments_);
                needs_order_ = needs_order_ || aggregator.shows_order || spec_.is_input_sorted;
            }
            main.aggregators.push_back(&aggregator);
        }
        has_plain_feed_ = !plain.calls.empty() || distinct_.empty();
        main.feeds.push_back(std::move(plain));

        for (DistinctCalls& distinct : distinct_) {
            const std::size_t output_keys = spec_.keys + distinct.feed.arguments.size();
            distinct.grouper = make_grouper({.output_keys = output_keys, .feeds = {Feed{}}}, distinct.arguments);
            main.feeds.push_back(distinct.feed);
        }
        // The grouper sees a coded key only as ids, which say nothing of its order.
        if (spec_.bound && (spec_.bound_column >= spec_.keys || !is_coded(spec_.bound_column))) {
            main.bound = spec_.bound.get();
            main.bound_column = spec_.bound_column;
        }
        grouper_ = make_grouper(std::move(main), {});
    }

    DistinctCalls& distinct_calls_for(const Positions& arguments) {
        Positions columns;
        for (const std::size_t argument : arguments) {
            place_of(argument, columns);
        }
        const auto found = std::ranges::find(distinct_, columns, &DistinctCalls::arguments);
        return found != distinct_.end() ? *found : distinct_.emplace_back(DistinctCalls{.arguments = columns});
    }

    /// `columns` are the input's columns that follow the keys in the feed's chunks.
    void add_call(Feed& feed, std::size_t index, const Aggregator& aggregator, const Positions& arguments,
                  Positions& columns) const {
        Feed::Call& call = feed.calls.emplace_back(Feed::Call{.index = index});
        if (!aggregator.reads_arguments) {
            return;
        }
        for (const std::size_t argument : arguments) {
            call.arguments.push_back(spec_.keys + place_of(argument, columns));
        }
        while (feed.arguments.size() < columns.size()) {
            feed.arguments.push_back(spec_.columns[columns[feed.arguments.size()]]);
        }
    }

    /// Completes `spec` with the keys: the operator's own, and then `more_keys`.
    std::unique_ptr<Grouper> make_grouper(GrouperSpec spec, const Positions& more_keys) {
        Positions keys(spec_.keys);
        std::iota(keys.begin(), keys.end(), 0);
        keys.insert(keys.end(), more_keys.begin(), more_keys.end());
        for (const std::size_t key : keys) {
            if (is_coded(key) && !coders_[key]) {
                coders_[key] = std::make_shared<KeyCoder>(spec_.columns[key].type, lanes_);
            }
            spec.keys.push_back(is_coded(key) ? GroupingInput{.type = TypeId::uint32} : spec_.columns[key]);
        }
        spec.lanes = lanes_;
        spec.thresholds = spec_.thresholds;
        if (stops_early()) {
            spec.thresholds.groups_per_thread = std::max<std::size_t>(spec.thresholds.groups_per_thread, *spec_.limit);
        }
        const bool is_dense = keys.size() == 1 && is_coded(keys[0]) && lanes_ <= max_dense_lanes && !stops_early();
        return keys.empty() || is_dense ? make_dense_grouper(std::move(spec)) : make_hash_grouper(std::move(spec));
    }

    bool is_coded(std::size_t column) const { return !RowLayout::can_pack(spec_.columns[column].type); }
    /// Without calls, a group is complete from its first row.
    bool stops_early() const { return spec_.limit && spec_.calls.empty(); }

    void read_input() {
        std::optional<KeyWindow> window;
        if (spec_.limit && !stops_early() && spec_.estimated_rows > spec_.thresholds.morsel_rows) {
            window.emplace(spec_);
        }
        const ChunkSink sink = [&](std::size_t lane, std::size_t /*morsel*/, Chunk chunk) {
            if (window) {
                chunk = window->narrow(std::move(chunk));
            }
            add(lane, chunk);
            if (stops_early() && grouper_->groups_seen(lane) >= *spec_.limit) {
                throw EnoughGroups();
            }
        };
        try {
            needs_order_ ? drain_in_order(sink) : drain(*input_, context_, sink);
        } catch (const EnoughGroups&) {
            return;
        }
    }

    void drain_in_order(const ChunkSink& sink) {
        Cursor cursor(*input_, context_);
        while (std::optional<Chunk> chunk = cursor.next()) {
            sink(0, 0, std::move(*chunk));
        }
    }

    void add(std::size_t lane, const Chunk& chunk) {
        if (chunk.rows == 0) {
            return;
        }
        if (chunk.rows > chunk_rows && (spec_.keys > 0 || !distinct_.empty())) {
            for (std::size_t begin = 0; begin < chunk.rows; begin += chunk_rows) {
                add(lane, chunk.slice(begin, std::min(chunk_rows, chunk.rows - begin)));
            }
            return;
        }
        std::vector<Vector> as_keys = chunk.columns;
        for (std::size_t column = 0; column < coders_.size(); ++column) {
            if (coders_[column]) {
                as_keys[column] = coders_[column]->encode(lane, chunk.columns[column]);
            }
        }
        const auto after_keys = [&](const std::vector<Vector>& source, const Positions& positions) {
            Chunk picked{.columns = {as_keys.data(), as_keys.data() + spec_.keys}, .rows = chunk.rows};
            for (const std::size_t position : positions) {
                picked.columns.push_back(source[position]);
            }
            return picked;
        };
        if (has_plain_feed_) {
            grouper_->add(lane, 0, after_keys(chunk.columns, plain_arguments_));
        }
        for (const DistinctCalls& distinct : distinct_) {
            distinct.grouper->add(lane, 0, after_keys(as_keys, distinct.arguments));
        }
    }

    void feed_distinct_rows(DistinctCalls& distinct, std::size_t feed) {
        drain(*distinct.grouper, context_, [&](std::size_t lane, std::size_t /*morsel*/, Chunk chunk) {
            for (std::size_t index = 0; index < distinct.feed.arguments.size(); ++index) {
                decode(distinct.arguments[index], chunk.columns[spec_.keys + index]);
            }
            grouper_->add(lane, feed, chunk);
        });
        distinct.grouper.reset();
    }

    void decode(std::size_t column, Vector& values) const {
        if (coders_[column]) {
            values = coders_[column]->decode(values);
        }
    }

    OperatorPointer input_;
    GroupingSpec spec_;
    const QueryContext& context_;
    std::size_t lanes_;

    /// For each column of the input that some grouper has as a key, unless it is a number.
    std::vector<std::shared_ptr<KeyCoder>> coders_;
    /// The main grouper's first feed is the input's rows, with these columns after the keys.
    Positions plain_arguments_;
    bool has_plain_feed_ = false;
    bool needs_order_ = false;
    std::vector<DistinctCalls> distinct_;
    std::unique_ptr<Grouper> grouper_;
};

}  // namespace

OperatorPointer make_grouping(OperatorPointer input, GroupingSpec spec, const QueryContext& context) {
    return std::make_unique<Grouping>(std::move(input), std::move(spec), context);
}

}  // namespace howdah
