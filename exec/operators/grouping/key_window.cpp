#include "exec/operators/grouping/key_window.h"

#include <algorithm>
#include <unordered_set>

#include "core/hash.h"
#include "core/physical.h"

namespace howdah {

Chunk KeyWindow::narrow(Chunk chunk) {
    std::call_once(is_chosen_, [&] { choose(chunk); });
    if (!window_) {
        return chunk;
    }
    const Vector keys = chunk.columns[key_].flatten();
    CountedVector<std::uint8_t> is_inside(chunk.rows);
    visit_integer(keys.type().physical(), [&]<typename T>() {
        std::transform(keys.values<T>(), keys.values<T>() + chunk.rows, is_inside.data(),
                       [min = static_cast<T>(window_->min), max = static_cast<T>(window_->max)](T key) {
                           return static_cast<std::uint8_t>((min <= key) & (key <= max));
                       });
    });
    CountedVector<std::uint32_t> rows(chunk.rows);
    rows.resize(select_flagged(is_inside.data(), chunk.rows, rows.data()));
    return rows.empty() ? Chunk{} : chunk.take(rows);
}

void KeyWindow::choose(const Chunk& chunk) {
    std::size_t widest = 0;
    for (std::size_t key = 0; key < spec_.keys; ++key) {
        const Type& type = spec_.columns[key].type;
        if (!type.is_nullable() && range_of(type.physical()) && width_of(type.physical()) > widest) {
            widest = width_of(type.physical());
            key_ = key;
        }
    }
    if (widest == 0) {
        return;
    }

    // Rows whose hashes differ are surely of different groups.
    CountedVector<std::uint64_t> hashes(chunk.rows);
    hash_rows(std::span(chunk.columns).first(spec_.keys), hashes.data());
    std::unordered_set<std::uint64_t> groups;
    const SortKey order{.column = key_};
    const CountedVector<std::uint32_t> rows = sorted_order(chunk, {&order, 1});
    for (const std::uint32_t row : rows) {
        groups.insert(hashes[row]);
        if (groups.size() >= *spec_.limit) {
            const Vector& keys = chunk.columns[key_];
            window_ = {keys.value_at(rows[0]).as_integer(), keys.value_at(row).as_integer()};
            return;
        }
    }
}

}  // namespace howdah
