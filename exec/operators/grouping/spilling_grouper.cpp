#include "exec/operators/grouping/spilling_grouper.h"

#include <algorithm>
#include <numeric>

#include "exec/operators/spill/pieces.h"

namespace howdah {
namespace {

/// Scattered rows may take this share of the limit, so that they alone never make a few groups spill.
constexpr std::size_t scattered_share = 16;
/// About what a group takes besides its values.
constexpr std::size_t bytes_per_group = 32;
/// A partition is known to have many groups, so a table of its first ones would be built in vain.
constexpr std::size_t groups_before_scattering = 1024;

}  // namespace

SpillingGrouper::SpillingGrouper(GrouperSpec spec, KeyCoders coders, const SpillGauge& gauge,
                                 const QueryContext& context)
    : spec_(std::move(spec)), gauge_(gauge), context_(context) {
    std::size_t& scattered_bytes = spec_.thresholds.scattered_bytes;
    scattered_bytes = std::min(scattered_bytes, gauge_.limit() / scattered_share / spec_.lanes);
    in_memory_ = std::make_unique<CodedGrouper>(spec_, std::move(coders));
}

void SpillingGrouper::add(std::size_t lane, std::size_t feed, Chunk chunk) {
    if (in_memory_) {
        in_memory_->add(lane, feed, chunk);
    } else {
        spilled_[feed]->add(lane, std::move(chunk));
    }
}

bool SpillingGrouper::is_full() const {
    return in_memory_ && !spec_.keys.empty() && gauge_.may_partition() && gauge_.is_full(in_memory_->bytes_held());
}

void SpillingGrouper::spill() {
    if (!in_memory_) {
        return;
    }
    add_feed_of_states();
    std::vector<std::size_t> keys(spec_.keys.size());
    std::iota(keys.begin(), keys.end(), 0);
    for (const Feed& feed : spec_.feeds) {
        spilled_.push_back(std::make_unique<Partitions>(keys, keys.size() + feed.arguments.size(), gauge_, context_));
    }
    const std::unique_ptr<CodedGrouper> groups = std::move(in_memory_);
    groups->give_states();
    drain(*groups, context_,
          [&](std::size_t lane, std::size_t /*morsel*/, Chunk chunk) { spilled_.back()->add(lane, std::move(chunk)); });
    spilled_.back()->flush();  // What it has held back keeps the coders alive.
}

void SpillingGrouper::read(Operator& rows, std::size_t feed) {
    Drain input(rows, context_);
    const auto sink = [&](std::size_t lane, std::size_t /*morsel*/, Chunk chunk) { add(lane, feed, std::move(chunk)); };
    while (!input.run(sink, [&](std::size_t /*morsel*/) { return !is_full(); })) {
        spill();
    }
}

void SpillingGrouper::read_groups(SpillingGrouper& source, std::size_t feed) {
    if (in_memory_ && source.in_memory_) {
        in_memory_->add_groups(*source.in_memory_, feed, context_);
    } else {
        read(source, feed);
    }
}

std::size_t SpillingGrouper::prepare() {
    if (in_memory_) {
        return in_memory_->prepare();
    }
    std::size_t bytes = 0;
    for (const std::unique_ptr<Partitions>& partitions : spilled_) {
        partitions->flush();
        bytes += partitions->total_weight(bytes_per_group);
    }
    const std::size_t count = spilled_[0]->count();
    by_partition_ = make_pieces(
        count, bytes / count, [this](std::size_t partition) { return group_partition(partition); }, gauge_, context_);
    return by_partition_->prepare();
}

void SpillingGrouper::add_feed_of_states() {
    if (spec_.feeds.back().has_states) {
        return;
    }
    Feed& states = spec_.feeds.emplace_back(Feed{.has_states = true});
    for (std::size_t call = 0; call < spec_.aggregators.size(); ++call) {
        states.arguments.push_back({.type = TypeId::string});
        states.calls.push_back({.index = call, .arguments = {spec_.keys.size() + call}});
    }
}

OperatorPointer SpillingGrouper::group_partition(std::size_t partition) const {
    GrouperSpec spec = spec_;
    spec.lanes = 1;
    spec.thresholds.groups_per_thread = groups_before_scattering;
    KeyCoders coders(spec.keys.size());
    std::ranges::transform(spec.keys, coders.begin(),
                           [](const GroupingInput& key) { return make_key_coder(key.type, 1); });
    auto grouper = std::make_unique<SpillingGrouper>(std::move(spec), std::move(coders), gauge_.deeper(), context_);
    // The states stand for earlier rows than all the others.
    const std::size_t of_states = spilled_.size() - 1;
    grouper->read(*spilled_[of_states]->read(partition), of_states);
    for (std::size_t feed = 0; feed < of_states; ++feed) {
        grouper->read(*spilled_[feed]->read(partition), feed);
    }
    return grouper;
}

}  // namespace howdah
