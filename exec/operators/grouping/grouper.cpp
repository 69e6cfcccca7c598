#include "exec/operators/grouping/grouper.h"

#include <algorithm>
#include <numeric>

namespace howdah {

void Feed::Call::add(States& states, const Chunk& chunk, const Groups& groups) const {
    if (arguments.size() == 1) {
        states.add({&chunk.columns[arguments[0]], 1}, groups);
        return;
    }
    std::vector<Vector> columns(arguments.size());
    std::ranges::transform(arguments, columns.begin(), [&](std::size_t position) { return chunk.columns[position]; });
    states.add(columns, groups);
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
    return index < spec_.output_keys ? keys(index, groups) : states(index - spec_.output_keys).results(groups);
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
