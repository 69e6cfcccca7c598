#include "exec/operators/grouping/grouper.h"

#include <algorithm>
#include <numeric>

namespace howdah {
namespace {

void add_rows(States& states, std::span<const std::size_t> arguments, const Chunk& chunk, const Groups& groups) {
    if (arguments.size() == 1) {
        states.add({&chunk.columns[arguments[0]], 1}, groups);
        return;
    }
    std::vector<Vector> columns(arguments.size());
    std::ranges::transform(arguments, columns.begin(), [&](std::size_t position) { return chunk.columns[position]; });
    states.add(columns, groups);
}

void add_states(States& states, const Vector& serialized, const Groups& groups) {
    CountedVector<std::uint32_t> ids(serialized.size());
    groups.for_each_row([&](std::uint32_t group, std::size_t row) { ids[row] = group; });
    states.merge_serialized({serialized.flatten().values<std::string_view>(), ids.size()}, ids);
}

}  // namespace

void Feed::add(CallStates& states, const Chunk& chunk, const Groups& groups) const {
    for (const Call& call : calls) {
        if (has_states) {
            add_states(*states[call.index], chunk.columns[call.arguments[0]], groups);
        } else {
            add_rows(*states[call.index], call.arguments, chunk, groups);
        }
    }
}

void GrouperSpec::give_states() {
    output_keys = keys.size();
    bound = nullptr;
    gives_states = true;
}

CallStates make_call_states(const GrouperSpec& spec) {
    CallStates states(spec.aggregators.size());
    std::ranges::transform(spec.aggregators, states.begin(),
                           [](const Aggregator* call) { return call->make_states(); });
    return states;
}

std::optional<Chunk> GroupStream::next() {
    while (!remaining_.empty()) {
        const Selection batch = remaining_.first(std::min(remaining_.size(), chunk_rows));
        remaining_ = remaining_.subspan(batch.size());
        const Selection groups = survivors(batch);
        if (groups.empty()) {
            continue;
        }
        Chunk chunk{.rows = groups.size()};
        for (std::size_t index = 0; index < spec_.output_keys + spec_.aggregators.size(); ++index) {
            chunk.columns.push_back(column(index, groups));
        }
        return chunk;
    }
    return std::nullopt;
}

void GroupStream::give_range(std::size_t begin, std::size_t end) {
    range_.resize(end - begin);
    std::iota(range_.begin(), range_.end(), static_cast<std::uint32_t>(begin));
    give(range_);
}

Vector GroupStream::column(std::size_t index, Selection groups) {
    if (index < spec_.output_keys) {
        return keys(index, groups);
    }
    const States& call = states(index - spec_.output_keys);
    return spec_.gives_states ? call.serialize(groups) : call.results(groups);
}

Selection GroupStream::survivors(Selection groups) {
    if (spec_.bound == nullptr) {
        return groups;
    }
    std::optional<CountedVector<std::uint32_t>> rows = spec_.bound->survivors(column(spec_.bound_column, groups));
    if (!rows) {
        return groups;
    }
    survivors_ = std::move(*rows);
    std::ranges::transform(survivors_, survivors_.begin(), [&](std::uint32_t row) { return groups[row]; });
    return survivors_;
}

}  // namespace howdah
