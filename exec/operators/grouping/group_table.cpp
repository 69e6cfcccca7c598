#include "exec/operators/grouping/group_table.h"

#include <algorithm>
#include <numeric>

namespace howdah {
namespace {

RowLayout layout_of(const GrouperSpec& spec, const Feed& feed, bool has_lengths, bool is_packable) {
    if (has_lengths) {
        const GroupingInput length{.type = TypeId::uint32, .range = IntegerRange{1, chunk_rows}};
        return {spec.keys, {&length, 1}};
    }
    return {spec.keys, std::span(feed.arguments).first(is_packable ? feed.arguments.size() : 0)};
}

}  // namespace

PackedFeed::PackedFeed(const GrouperSpec& spec, const Feed& source)
    : feed(source),
      keys(spec.keys.size()),
      has_lengths(source.arguments.empty() && !source.calls.empty()),
      is_packable(std::ranges::all_of(source.arguments, RowLayout::can_pack, &GroupingInput::type)),
      layout(layout_of(spec, source, has_lengths, is_packable)) {}

void TableMerge::start(GroupTable& target) {
    target_ = &target;
    added_groups_.clear();
    added_rows_.clear();
    ids_.clear();
    is_complete_.assign(target.states.size(), false);
}

void TableMerge::add_groups(const GroupTable& source, Selection groups) {
    for (std::size_t begin = 0; begin < groups.size(); begin += chunk_rows) {
        const Selection batch = groups.subspan(begin, std::min(chunk_rows, groups.size() - begin));
        added_groups_.push_back({&source, batch, add_keys(source.keys.keys(batch, key_buffer_))});
    }
}

void TableMerge::add_rows(const PackedFeed& feed, const PackedRows& rows) {
    added_rows_.push_back({&feed, rows, add_keys(rows)});
}

std::size_t TableMerge::add_keys(const PackedRows& rows) {
    const std::size_t first_id = ids_.size();
    ids_.resize(first_id + rows.count);
    target_->keys.find_or_add(rows, ids_.data() + first_id);
    return first_id;
}

const States& TableMerge::complete(std::size_t call) {
    States& states = *target_->states[call];
    if (is_complete_[call]) {
        return states;
    }
    is_complete_[call] = true;
    states.resize(target_->keys.size());
    for (const AddedGroups& added : added_groups_) {
        states.merge(*added.source->states[call], added.groups, {&ids_[added.first_id], added.groups.size()});
    }
    for (const AddedRows& added : added_rows_) {
        const std::vector<Feed::Call>& calls = added.feed->feed.calls;
        if (const auto fed = std::ranges::find(calls, call, &Feed::Call::index); fed != calls.end()) {
            add_to_call(added, *fed);
        }
    }
    return states;
}

void TableMerge::complete_all() {
    for (std::size_t call = 0; call < is_complete_.size(); ++call) {
        complete(call);
    }
}

void TableMerge::add_to_call(const AddedRows& added, const Feed::Call& call) {
    const RowLayout& layout = added.feed->layout;
    States& states = *target_->states[call.index];
    const Selection ids(&ids_[added.first_id], added.rows.count);
    if (added.feed->has_lengths) {
        Vector lengths = layout.unpack(added.feed->keys, added.rows);
        auto* run_ends = lengths.mutable_values<std::uint32_t>();
        std::partial_sum(run_ends, run_ends + ids.size(), run_ends);
        states.add({}, {.ids = ids, .run_ends = run_ends});
        return;
    }
    std::vector<Vector> arguments(call.arguments.size());
    std::ranges::transform(call.arguments, arguments.begin(),
                           [&](std::size_t column) { return layout.unpack(column, added.rows); });
    states.add(arguments, {.ids = ids});
}

}  // namespace howdah
