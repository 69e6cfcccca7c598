#include "storage/state/key_search.h"

#include <algorithm>

#include "core/ordering.h"
#include "core/physical.h"
#include "storage/part/column_reader.h"
#include "storage/state/row_mask.h"

namespace howdah {
namespace {

/// The first position from `low` to `high` for which `holds` does not. Requires: it holds for none after that.
std::size_t first_failing(std::size_t low, std::size_t high, const auto& holds) {
    while (low < high) {
        const std::size_t middle = low + (high - low) / 2;
        if (holds(middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

}  // namespace

KeySearch::KeySearch(const Part& part, std::size_t column, const Vector& key)
    : part_(part), column_(column), key_(key), end_(part.rows()) {
    if (end_ <= granule_rows) {
        return;
    }
    // An entry is the key of a granule's first row, so the granule before the first match may hold some too.
    const Vector& entries = part.primary_index().columns.front();
    const auto [first, last] = equal_range(entries, 0, entries.size());
    end_ = std::min(end_, last * granule_rows);
    begin_ = first == entries.size() ? end_ : (std::max<std::size_t>(first, 1) - 1) * granule_rows;
}

std::pair<std::size_t, std::size_t> KeySearch::equal_range(const Vector& keys, std::size_t first,
                                                           std::size_t last) const {
    if (keys.is_flat() && keys.nulls() == nullptr && keys.type().is_integer()) {
        return visit_integer(keys.type().physical(), [&]<typename T>() {
            const T* values = keys.values<T>();
            const auto [begin, end] = std::equal_range(values + first, values + last, *key_.values<T>());
            return std::pair<std::size_t, std::size_t>(begin - values, end - values);
        });
    }
    first = first_failing(first, last, [&](std::size_t row) { return compare_rows(keys, row, key_, 0) < 0; });
    return {first, first_failing(first, last, [&](std::size_t row) { return compare_rows(keys, row, key_, 0) == 0; })};
}

void KeySearch::read(std::span<const std::size_t> columns, const RowMask& deleted, std::vector<Chunk>& pieces) const {
    for (std::size_t granule = begin_; granule < end_; granule += granule_rows) {
        const Vector keys = part_.read_column(column_)->read(granule, std::min(granule_rows, end_ - granule));
        const auto [first, last] = equal_range(keys, 0, keys.size());
        CountedVector<std::uint32_t> offsets;
        for (std::size_t offset = first; offset < last; ++offset) {
            if (!deleted.contains(granule + offset)) {
                offsets.push_back(offset);
            }
        }
        if (offsets.empty()) {
            continue;
        }
        Chunk& piece = pieces.emplace_back(Chunk{.rows = offsets.size()});
        piece.columns.reserve(columns.size());
        for (const std::size_t column : columns) {
            piece.columns.push_back(part_.read_column(column)->read(granule, offsets));
        }
    }
}

}  // namespace howdah
