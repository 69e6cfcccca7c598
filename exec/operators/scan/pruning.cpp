#include "exec/operators/scan/pruning.h"

#include <algorithm>

#include "core/ordering.h"
#include "core/physical.h"

namespace howdah {

Pruner::Pruner(const TableSource& table, std::span<const ScanColumn> columns, std::span<const ScanCondition> conditions)
    : columns_(columns), conditions_(conditions), primary_key_(table.primary_key) {
    const auto is_in_key = [&](ColumnId id) { return std::ranges::count(primary_key_, columns_[id].position) > 0; };
    const auto leads_key = [&](ColumnId id) { return columns_[id].position == primary_key_.front(); };
    bool is_useful = false;
    for (const ScanCondition& condition : conditions_) {
        if (std::ranges::all_of(condition.columns, is_in_key)) {
            key_conditions_.push_back(&condition);
            is_useful = is_useful || std::ranges::any_of(condition.columns, leads_key);
        }
    }
    if (!is_useful) {
        key_conditions_.clear();
    }
}

Verdict Pruner::judge(const ScanCondition& condition, const Part& part, std::optional<std::size_t> block) const {
    return condition.ranges.judge([&](ColumnId id) {
        if (!is_stored(columns_[id])) {
            return Bounds();
        }
        const std::size_t position = columns_[id].position;
        return Bounds::of(block ? part.summary(position, *block) : part.summary(position));
    });
}

bool Pruner::rules_out(const Part& part, std::optional<std::size_t> block) const {
    return std::ranges::any_of(
        conditions_, [&](const ScanCondition& condition) { return judge(condition, part, block) == Verdict::never; });
}

std::vector<RowRange> Pruner::candidates(const Part& part, RowRange range) const {
    if (range.begin == range.end || rules_out(part, std::nullopt)) {
        return {};
    }
    std::vector<RowRange> by_key;
    if (key_conditions_.empty() || part.rows() <= granule_rows) {
        by_key.push_back(range);
    } else {
        const Chunk& index = part.primary_index();
        const auto [first, end] =
            search_granules(index, {range.begin / granule_rows, (range.end - 1) / granule_rows + 1});
        if (first < end) {
            find_granules(index, first, end, by_key);
        }
    }
    std::vector<RowRange> by_block;
    for (const RowRange& found : by_key) {
        const std::size_t end = std::min(found.end, range.end);
        for (std::size_t begin = std::max(found.begin, range.begin); begin < end;) {
            const std::size_t block = begin / block_rows;
            const std::size_t stop = std::min(end, (block + 1) * block_rows);
            if (!rules_out(part, block)) {
                by_block.push_back({begin, stop});
            }
            begin = stop;
        }
    }
    return by_block;
}

/// A plain range on the key's first column needs only a binary search, which is most of what a look-up by key costs.
RowRange Pruner::search_granules(const Chunk& index, RowRange granules) const {
    const Vector& keys = index.columns.front();
    for (const ScanCondition* condition : key_conditions_) {
        const std::optional<RangeTest>& test = condition->ranges.as_range_test();
        if (!test || !test->inside || columns_[test->column].position != primary_key_.front() ||
            keys.type().is_nullable() || !keys.is_flat()) {
            continue;
        }
        visit_integer(keys.type().physical(), [&]<typename T>() {
            // A granule's keys lie from its own entry to the next.
            const T* entries = keys.values<T>();
            const auto* first = std::partition_point(entries + granules.begin + 1, entries + granules.end + 1,
                                                     [&](Int128 key) { return key < test->range.min; }) -
                                1;
            const auto* end =
                std::partition_point(first, entries + granules.end, [&](Int128 key) { return key <= test->range.max; });
            granules = {static_cast<std::size_t>(first - entries), static_cast<std::size_t>(end - entries)};
        });
    }
    return granules;
}

Verdict Pruner::judge_granules(const Chunk& index, std::size_t first, std::size_t end) const {
    // Between two keys, the columns are bounded up to and including the first in which they differ.
    std::size_t bounded = 1;
    while (bounded < primary_key_.size() &&
           compare_rows(index.columns[bounded - 1], first, index.columns[bounded - 1], end) == 0) {
        ++bounded;
    }
    const auto bounds_of = [&](ColumnId id) {
        const std::size_t key = std::ranges::find(primary_key_, columns_[id].position) - primary_key_.begin();
        if (key >= bounded) {
            return Bounds();
        }
        const Vector& values = index.columns[key];
        return Bounds{values.value_at(first), values.value_at(end), values.is_null(end)};
    };
    Verdict verdict = Verdict::always;
    for (const ScanCondition* condition : key_conditions_) {
        verdict = std::min(verdict, condition->ranges.judge(bounds_of));
    }
    return verdict;
}

void Pruner::find_granules(const Chunk& index, std::size_t first, std::size_t end, std::vector<RowRange>& found) const {
    const Verdict verdict = judge_granules(index, first, end);
    if (verdict == Verdict::never) {
        return;
    }
    // Where much of a part is in doubt, narrowing it down granule by granule would cost more than reading it.
    const bool found_much = !found.empty() && found.back().end == first * granule_rows &&
                            found.back().end - found.back().begin >= (end - first) * granule_rows * 8;
    if (verdict == Verdict::maybe && end - first > 1 && !found_much) {
        const std::size_t middle = first + (end - first) / 2;
        find_granules(index, first, middle, found);
        find_granules(index, middle, end, found);
    } else if (!found.empty() && found.back().end == first * granule_rows) {
        found.back().end = end * granule_rows;
    } else {
        found.push_back({first * granule_rows, end * granule_rows});
    }
}

}  // namespace howdah
