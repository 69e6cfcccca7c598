#include "storage/merge/key_reducer.h"

#include <algorithm>
#include <numeric>

#include "storage/merge/runs.h"

namespace howdah {

KeyReducer::KeyReducer(const PartLayout& layout, const MergeRule& rule) : rule_(rule) {
    const auto add = [&](std::size_t position) {
        if (!find(position)) {
            columns_.push_back(position);
        }
        return *find(position);
    };
    for (const std::size_t position : layout.sorting_key) {
        keys_.push_back({.column = add(position)});
    }
    for (const std::size_t position : rule.inputs()) {
        inputs_.push_back(add(position));
    }
}

std::optional<std::size_t> KeyReducer::find(std::size_t position) const {
    const auto found = std::ranges::find(columns_, position);
    return found == columns_.end() ? std::nullopt : std::optional<std::size_t>(found - columns_.begin());
}

KeyReducer::Outcome KeyReducer::decide(const Chunk& deciding, Hints hints) const {
    Outcome outcome;
    if (hints.is_sorted || keys_.empty()) {
        outcome.rows.resize(deciding.rows);
        std::iota(outcome.rows.begin(), outcome.rows.end(), 0);
    } else {
        outcome.rows = sorted_order(deciding, keys_);
    }
    outcome.values = hints.is_sorted || std::ranges::is_sorted(outcome.rows) ? deciding : deciding.take(outcome.rows);
    outcome.before_last_run = deciding.rows;
    if (!rule_.keeps_all_rows()) {
        reduce(outcome, hints.last_run_is_open && !rule_.reduces_in_stages());
    }
    return outcome;
}

void KeyReducer::reduce(Outcome& outcome, bool holds_last_run) const {
    const CountedVector<std::uint32_t> bounds = find_run_bounds(outcome.values, keys_);
    Chunk inputs{.rows = outcome.values.rows};
    for (const std::size_t input : inputs_) {
        inputs.columns.push_back(outcome.values.columns[input]);
    }
    const Selection reduced = Selection(bounds).first(bounds.size() - (holds_last_run ? 1 : 0));
    Reduction reduction = rule_.reduce(inputs.slice(0, reduced.back()), reduced);
    for (std::uint32_t row = reduced.back(); row < bounds.back(); ++row) {
        reduction.rows.push_back(row);
    }

    outcome.before_last_run = std::ranges::lower_bound(reduction.rows, bounds.end()[-2]) - reduction.rows.begin();
    if (reduction.rows.size() < outcome.rows.size()) {
        outcome.values = outcome.values.take(reduction.rows);
        for (std::uint32_t& row : reduction.rows) {
            row = outcome.rows[row];
        }
        outcome.rows = std::move(reduction.rows);
    }
    for (Reduction::Column& column : reduction.computed) {
        outcome.values.columns[*find(column.position)] = std::move(column.values);
    }
}

}  // namespace howdah
