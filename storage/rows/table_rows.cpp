#include "storage/rows/table_rows.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>

#include "core/ordering.h"
#include "core/vector_builder.h"
#include "storage/part/column_reader.h"
#include "storage/part/part_rows.h"

namespace howdah {
namespace {

FoundRow found_at(const RecentRows::Version& version, std::size_t sought) {
    return {.recent = &version.batch->rows, .row = version.row, .sought = static_cast<std::uint32_t>(sought)};
}

/// The values of some rows of one part.
struct PartValues {
    CountedVector<std::uint32_t> positions;
    Vector values;
};

std::map<const Part*, PartValues> read_from_parts(std::span<const FoundRow> rows, std::size_t column) {
    std::map<const Part*, PartValues> parts;
    for (const FoundRow& row : rows) {
        if (row.part != nullptr) {
            parts[row.part].positions.push_back(row.row);
        }
    }
    for (auto& [part, wanted] : parts) {
        std::ranges::sort(wanted.positions);
        wanted.positions.erase(std::ranges::unique(wanted.positions).begin(), wanted.positions.end());
        wanted.values = read_rows(*part->read_column(column), wanted.positions);
    }
    return parts;
}

/// The indexes of all of a table's parts, by the leading bits of keys that all of them keep.
class CombinedIndex {
public:
    CombinedIndex(const TableState& state, const HashedIndex& index, FileSystem& files) {
        state.parts.for_each([&](PartId /*id*/, const StoredPartPtr& part) {
            parts_.emplace_back(part, PartIndex(*part->rows, index, files));
            lost_bits_ |= std::bit_ceil<std::uint64_t>(part->row_count) - 1;
            rows_ += part->row_count;
        });
    }

    std::size_t rows() const { return rows_; }

    /// The leading bits in this range that several rows have.
    CountedVector<KeyHash> repeated(std::pair<KeyHash, KeyHash> range) const {
        CountedVector<KeyHash> all;
        std::size_t most = 0;
        for (const auto& [part, index] : parts_) {
            most += index.find(range.first, range.second).size();
        }
        all.reserve(most);
        for_each(range.first, range.second,
                 [&](KeyHash entry, const FoundRow& /*row*/) { all.push_back(entry & ~lost_bits_); });
        sort_keys(all);
        CountedVector<KeyHash> repeats;
        for (std::size_t i = 1; i < all.size(); ++i) {
            if (all[i] == all[i - 1] && (repeats.empty() || repeats.back() != all[i])) {
                repeats.push_back(all[i]);
            }
        }
        return repeats;
    }

    FoundRowList find(KeyHash leading_bits) const {
        FoundRowList found;
        for_each(leading_bits, leading_bits | lost_bits_,
                 [&](KeyHash /*entry*/, const FoundRow& row) { found.push_back(row); });
        return found;
    }

private:
    void for_each(KeyHash least, KeyHash greatest, const auto& visit) const {
        for (const auto& [part, index] : parts_) {
            for (const std::uint64_t entry : index.find(least, greatest)) {
                if (const std::uint32_t row = index.position_of(entry); !part->deleted.contains(row)) {
                    visit(entry, FoundRow{.part = part->rows.get(), .row = row});
                }
            }
        }
    }

    std::vector<std::pair<StoredPartPtr, PartIndex>> parts_;
    std::uint64_t lost_bits_ = 0;
    std::size_t rows_ = 0;
};

}  // namespace

Vector read_column(std::span<const FoundRow> rows, std::size_t column, const Type& type) {
    if (rows.size() == 1) {
        const auto& [part, recent, row, sought] = rows[0];
        return part != nullptr ? part->read_column(column)->read(row, 1).flatten()
                               : recent->columns[column].slice(row, 1);
    }
    const std::map<const Part*, PartValues> parts = read_from_parts(rows, column);
    VectorBuilder values(type);
    for (const FoundRow& row : rows) {
        if (row.part == nullptr) {
            values.append_row(row.recent->columns[column], row.row);
        } else {
            const PartValues& read = parts.at(row.part);
            values.append_row(read.values, std::ranges::lower_bound(read.positions, row.row) - read.positions.begin());
        }
    }
    return values.finish();
}

std::optional<FoundRowList> TableRows::find(const HashedIndex& index, std::span<const KeyHash> keys,
                                            std::size_t most) const {
    FoundRowList found;
    state_.parts.for_each([&](PartId /*id*/, const StoredPartPtr& part) {
        const PartIndex entries(*part->rows, index, *files_);
        for (std::uint32_t sought = 0; sought < keys.size() && found.size() <= most; ++sought) {
            for (const std::uint64_t entry : entries.find(keys[sought])) {
                const std::uint32_t row = entries.position_of(entry);
                if (keys[sought] != no_key && found.size() <= most && !part->deleted.contains(row)) {
                    found.push_back({.part = part->rows.get(), .row = row, .sought = sought});
                }
            }
        }
    });
    if (found.size() > most) {
        return std::nullopt;
    }
    drop_hidden(found);
    find_recent(index, keys, found);
    return found;
}

FoundRowList TableRows::find(const HashedIndex& index, std::span<const KeyHash> keys) const {
    return find(index, keys, SIZE_MAX).value_or(FoundRowList());
}

void TableRows::find_recent(const HashedIndex& index, std::span<const KeyHash> keys, FoundRowList& found) const {
    for (std::size_t sought = 0; sought < keys.size(); ++sought) {
        own_.for_each_with_key(index.number, keys[sought], [&](RowId /*id*/, const RecentRows::Version& version) {
            found.push_back(found_at(version, sought));
        });
        state_.recent.for_each_with_key(index.number, keys[sought], [&](RowId id, const RecentRows::Version& version) {
            if (own_.find(id) == nullptr) {
                found.push_back(found_at(version, sought));
            }
        });
    }
}

const RecentRows::Version* TableRows::find_recent(RowId id) const {
    const RecentRows::Version* own = own_.find(id);
    return own != nullptr ? own : state_.recent.find(id);
}

/// Drops the rows of parts that have a recent version.
void TableRows::drop_hidden(FoundRowList& found) const {
    if (found.empty() || (own_.empty() && state_.recent.empty())) {
        return;
    }
    const Vector ids = read_column(found, layout_->schema.size() - 1, TypeId::uint64);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        if (find_recent(ids.values<RowId>()[i]) == nullptr) {
            found[kept++] = found[i];
        }
    }
    found.resize(kept);
}

std::vector<KeyHash> TableRows::repeated(const HashedIndex& index, std::span<const KeyHash> keys) const {
    CountedVector<std::uint32_t> counts(keys.size(), 0);
    state_.parts.for_each([&](PartId /*id*/, const StoredPartPtr& part) {
        const PartIndex entries(*part->rows, index, *files_);
        for (std::size_t i = 0; i < keys.size(); ++i) {
            counts[i] += entries.find(keys[i]).size();
        }
    });
    FoundRowList recent;
    find_recent(index, keys, recent);
    for (const FoundRow& row : recent) {
        ++counts[row.sought];
    }
    std::vector<KeyHash> repeats;
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (counts[i] > 1) {
            repeats.push_back(keys[i]);
        }
    }
    return repeats;
}

void TableRows::for_each_suspect(const HashedIndex& index,
                                 const std::function<bool(const FoundRowList&)>& visit) const {
    FoundRowList batch;
    for (const RecentRows* layer : {&own_, &state_.recent}) {
        layer->for_each([&](RowId /*id*/, const RecentRows::Version& version) {
            if (version.batch) {
                batch.push_back(found_at(version, 0));
            }
        });
    }
    const CombinedIndex combined(state_, index, *files_);
    const std::size_t ranges = hash_ranges_for(combined.rows());
    for (std::size_t range = 0; range < ranges; ++range) {
        for (const KeyHash leading_bits : combined.repeated(hash_range(range, ranges))) {
            if (batch.size() >= chunk_rows && !visit(std::exchange(batch, {}))) {
                return;
            }
            std::ranges::copy(combined.find(leading_bits), std::back_inserter(batch));
        }
    }
    if (!batch.empty()) {
        visit(batch);
    }
}

FoundRowList TableRows::find(std::span<const RowId> ids) const {
    FoundRowList found;
    CountedVector<std::uint32_t> in_parts;
    for (std::uint32_t sought = 0; sought < ids.size(); ++sought) {
        if (const RecentRows::Version* version = find_recent(ids[sought]); version == nullptr) {
            in_parts.push_back(sought);
        } else if (version->batch) {
            found.push_back(found_at(*version, sought));
        }
    }
    if (in_parts.empty()) {
        return found;
    }
    const auto id_at = [&](std::uint32_t sought) { return ids[sought]; };
    std::ranges::sort(in_parts, {}, id_at);
    CountedVector<RowId> ascending(in_parts.size());
    std::ranges::transform(in_parts, ascending.begin(), id_at);
    state_.parts.for_each([&](PartId /*id*/, const StoredPartPtr& part) {
        find_row_ids(*part->rows, ascending, [&](std::size_t index, std::uint32_t row) {
            if (!part->deleted.contains(row)) {
                found.push_back({.part = part->rows.get(), .row = row, .sought = in_parts[index]});
            }
        });
    });
    return found;
}

void TableRows::put_in_order(FoundRowList& rows) const {
    if (rows.size() < 2) {
        return;
    }
    const Chunk ids{{read_column(rows, layout_->schema.size() - 1, TypeId::uint64)}, rows.size()};
    FoundRowList ordered;
    std::optional<RowId> last;
    for (const std::uint32_t row : sorted_order(ids, std::array{SortKey{0}})) {
        if (const RowId id = row_ids_of(ids)[row]; std::exchange(last, id) != id) {
            ordered.push_back(rows[row]);
        }
    }
    rows = std::move(ordered);
}

Chunk TableRows::read(std::span<const FoundRow> rows, std::span<const std::size_t> columns) const {
    Chunk chunk{std::vector(layout_->schema.size(), Vector::defaults(TypeId::uint8, rows.size())), rows.size()};
    chunk.columns.back() = read_column(rows, chunk.columns.size() - 1, TypeId::uint64);
    for (const std::size_t column : columns) {
        chunk.columns[column] = read_column(rows, column, layout_->schema[column].type);
    }
    return chunk;
}

Chunk TableRows::read(std::span<const FoundRow> rows) const {
    Chunk chunk{.rows = rows.size()};
    chunk.columns.reserve(layout_->schema.size());
    for (const NamedType& column : layout_->schema) {
        chunk.columns.push_back(read_column(rows, chunk.columns.size(), column.type));
    }
    return chunk;
}

std::vector<std::uint32_t> TableRows::changed_since(const TableRows& earlier, std::span<const RowId> ids) const {
    const std::uint64_t seen = earlier.state_.recent.sequence();
    const std::uint64_t changes = state_.version - earlier.state_.version;
    const bool has_same_own = own_.sequence() == earlier.own_.sequence();
    if (changes == 0 && has_same_own) {
        return {};
    }
    const bool all_are_recent =
        has_same_own && changes == state_.recent.sequence() - seen && state_.recent.forgotten_through() <= seen;
    std::vector<std::uint32_t> changed = all_are_recent ? std::vector<std::uint32_t>() : differences(earlier, ids);
    for (std::uint32_t i = 0; i < ids.size(); ++i) {
        if (const RecentRows::Version* version = state_.recent.find(ids[i]); version && version->sequence > seen) {
            changed.push_back(i);
        }
    }
    std::ranges::sort(changed);
    changed.erase(std::ranges::unique(changed).begin(), changed.end());
    return changed;
}

/// Parts do not say when a row was written, so only its values can tell.
std::vector<std::uint32_t> TableRows::differences(const TableRows& earlier, std::span<const RowId> ids) const {
    const FoundRowList before = earlier.find(ids);
    const FoundRowList after = find(ids);
    const Chunk old_rows = earlier.read(before);
    const Chunk new_rows = read(after);
    CountedVector<std::uint32_t> new_row_of(ids.size(), UINT32_MAX);
    for (std::uint32_t row = 0; row < after.size(); ++row) {
        new_row_of[after[row].sought] = row;
    }
    std::vector<std::uint32_t> changed;
    for (std::size_t row = 0; row < before.size(); ++row) {
        const std::uint32_t new_row = std::exchange(new_row_of[before[row].sought], UINT32_MAX);
        bool differs = new_row == UINT32_MAX;
        for (std::size_t column = 0; !differs && column < old_rows.columns.size(); ++column) {
            differs = compare_rows(old_rows.columns[column], row, new_rows.columns[column], new_row) != 0;
        }
        if (differs) {
            changed.push_back(before[row].sought);
        }
    }
    for (const FoundRow& row : after) {
        if (new_row_of[row.sought] != UINT32_MAX) {
            changed.push_back(row.sought);
        }
    }
    return changed;
}

RowId TableRows::highest_id() const {
    RowId highest = 0;
    state_.parts.for_each([&](PartId /*id*/, const StoredPartPtr& part) {
        const IntegerRange ids = part->rows->summary(layout_->schema.size() - 1).range.value_or(IntegerRange());
        highest = std::max(highest, static_cast<RowId>(ids.max));
    });
    for (const RecentRows* layer : {&own_, &state_.recent}) {
        layer->for_each([&](RowId id, const RecentRows::Version& /*version*/) { highest = std::max(highest, id); });
    }
    return highest;
}

}  // namespace howdah
