#include "exec/operators/grouping/grouping.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "exec/operators/cursor.h"
#include "exec/operators/grouping/key_window.h"
#include "exec/operators/grouping/spilling_grouper.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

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
    std::unique_ptr<SpillingGrouper> grouper;
};

/// Ends the reading of the input early.
struct EnoughGroups {};

class Grouping final : public Operator {
public:
    Grouping(OperatorPointer input, GroupingSpec spec, const QueryContext& context)
        : input_(std::move(input)), spec_(std::move(spec)), context_(context) {}

    std::size_t prepare() override {
        plan_calls();
        read_input();
        for (std::size_t index = 0; index < distinct_.size(); ++index) {
            grouper_->read_groups(*std::exchange(distinct_[index].grouper, nullptr), 1 + index);
        }
        return grouper_->prepare();
    }

    std::unique_ptr<Stream> open() override { return grouper_->open(); }

    std::string describe() const override {
        std::string text = fmt::format("Group by {} key{}", spec_.keys, spec_.keys == 1 ? "" : "s");
        for (const GroupingCall& call : spec_.calls) {
            text += (&call == spec_.calls.data() ? ": " : ", ") + call.function->name;
        }
        return text;
    }

    std::vector<const Operator*> inputs() const override { return {input_.get()}; }

private:
    void plan_calls() {
        GrouperSpec main{.output_keys = spec_.keys, .bound = spec_.bound.get(), .bound_column = spec_.bound_column};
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

        KeyCoders coders(spec_.columns.size());
        for (DistinctCalls& distinct : distinct_) {
            const std::size_t output_keys = spec_.keys + distinct.feed.arguments.size();
            distinct.grouper =
                make_grouper({.output_keys = output_keys, .feeds = {Feed{}}}, distinct.arguments, coders);
            main.feeds.push_back(distinct.feed);
        }
        grouper_ = make_grouper(std::move(main), {}, coders);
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

    /// Completes `spec` with the keys: the operator's own, and then `more_keys`. `coders` are by the input's columns.
    std::unique_ptr<SpillingGrouper> make_grouper(GrouperSpec spec, const Positions& more_keys,
                                                  KeyCoders& coders) const {
        Positions keys(spec_.keys);
        std::iota(keys.begin(), keys.end(), 0);
        keys.insert(keys.end(), more_keys.begin(), more_keys.end());
        spec.lanes = context_.threads();
        KeyCoders of_keys;
        for (const std::size_t key : keys) {
            coders[key] = coders[key] ? coders[key] : make_key_coder(spec_.columns[key].type, spec.lanes);
            of_keys.push_back(coders[key]);
            spec.keys.push_back(spec_.columns[key]);
        }
        spec.thresholds = spec_.thresholds;
        if (stops_early()) {
            spec.counts_groups = true;
            spec.thresholds.groups_per_thread = std::max<std::size_t>(spec.thresholds.groups_per_thread, *spec_.limit);
        }
        return std::make_unique<SpillingGrouper>(std::move(spec), std::move(of_keys),
                                                 SpillGauge(context_.settings, "max_bytes_before_external_group_by"),
                                                 context_);
    }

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
            needs_order_ ? read_in_order(sink) : read_on_all_threads(sink);
        } catch (const EnoughGroups&) {
            return;
        }
    }

    void read_on_all_threads(const ChunkSink& sink) {
        Drain input(*input_, context_);
        while (!input.run(sink, [&](std::size_t /*morsel*/) { return !is_full(); })) {
            make_room();
        }
    }

    void read_in_order(const ChunkSink& sink) {
        Cursor cursor(*input_, context_);
        while (std::optional<Chunk> chunk = cursor.next()) {
            sink(0, 0, std::move(*chunk));
            make_room();
        }
    }

    void add(std::size_t lane, const Chunk& chunk) {
        if (chunk.rows == 0) {
            return;
        }
        const auto keys_and = [&](const Positions& positions) {
            Chunk picked{.columns = {chunk.columns.data(), chunk.columns.data() + spec_.keys}, .rows = chunk.rows};
            for (const std::size_t position : positions) {
                picked.columns.push_back(chunk.columns[position]);
            }
            return picked;
        };
        if (has_plain_feed_) {
            grouper_->add(lane, 0, keys_and(plain_arguments_));
        }
        for (const DistinctCalls& distinct : distinct_) {
            distinct.grouper->add(lane, 0, keys_and(distinct.arguments));
        }
    }

    bool is_full() const {
        return grouper_->is_full() || std::ranges::any_of(distinct_, [](const DistinctCalls& distinct) {
                   return distinct.grouper->is_full();
               });
    }

    /// The distinct rows go first and together: they outnumber the groups, and a shared coder ends with its last user.
    void make_room() {
        if (!is_full()) {
            return;
        }
        std::ranges::for_each(distinct_, [](const DistinctCalls& distinct) { distinct.grouper->spill(); });
        if (grouper_->is_full()) {
            grouper_->spill();
        }
    }

    OperatorPointer input_;
    GroupingSpec spec_;
    const QueryContext& context_;

    /// The main grouper's first feed is the input's rows, with these columns after the keys.
    Positions plain_arguments_;
    bool has_plain_feed_ = false;
    bool needs_order_ = false;
    std::vector<DistinctCalls> distinct_;
    std::unique_ptr<SpillingGrouper> grouper_;
};

}  // namespace

OperatorPointer make_grouping(OperatorPointer input, GroupingSpec spec, const QueryContext& context) {
    return std::make_unique<Grouping>(std::move(input), std::move(spec), context);
}

}  // namespace howdah
