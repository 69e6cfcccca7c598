#include "storage/merge/runs.h"

#include <algorithm>

#include "storage/part/key_index.h"

namespace howdah {

CountedVector<std::uint32_t> find_run_bounds(const Chunk& sorted, std::span<const SortKey> keys) {
    CountedVector<std::uint8_t> flags(sorted.rows + 1, 1);
    for (const SortKey& key : keys) {
        keep_repeats(sorted.columns[key.column], flags.data() + 1);
    }
    for (std::uint8_t& flag : std::span(flags).subspan(1, sorted.rows - 1)) {
        flag ^= 1;
    }
    CountedVector<std::uint32_t> bounds(flags.size());
    bounds.resize(select_flagged(flags.data(), flags.size(), bounds.data()));
    return bounds;
}

Vector run_numbers(Selection bounds) {
    Vector numbers = Vector::allocate(TypeId::uint32, bounds.back());
    auto* out = numbers.mutable_values<std::uint32_t>();
    for (std::uint32_t run = 0; run + 1 < bounds.size(); ++run) {
        std::fill(out + bounds[run], out + bounds[run + 1], run);
    }
    return numbers;
}

RowGroups group_equal_rows(const Chunk& rows) {
    if (rows.rows == 0) {
        return {.bounds = CountedVector<std::uint32_t>(1, 0)};
    }
    std::vector<SortKey> keys(rows.columns.size());
    for (std::size_t column = 0; column < keys.size(); ++column) {
        keys[column].column = column;
    }
    RowGroups groups{.order = sorted_order(rows, keys)};
    groups.bounds = find_run_bounds(rows.take(groups.order), keys);
    return groups;
}

}  // namespace howdah
