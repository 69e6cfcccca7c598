#include "storage/rows/folding.h"

#include <algorithm>
#include <array>

#include "storage/part/memory_part.h"
#include "storage/rows/table_rows.h"
#include "storage/state/merge_job.h"
#include "storage/state/store.h"
#include "storage/state/temporary_folders.h"

namespace howdah {
namespace {

using Versions = std::vector<std::pair<RowId, const RecentRows::Version*>>;

/// By id.
Versions latest_versions(const RecentRows& committed, const RecentRows& own) {
    Versions versions;
    versions.reserve(committed.size() + own.size());
    committed.for_each([&](RowId id, const RecentRows::Version& version) {
        if (own.find(id) == nullptr) {
            versions.emplace_back(id, &version);
        }
    });
    own.for_each([&](RowId id, const RecentRows::Version& version) { versions.emplace_back(id, &version); });
    std::ranges::inplace_merge(versions, versions.end() - static_cast<std::ptrdiff_t>(own.size()));
    return versions;
}

StoredPart part_of(const PartLayoutPtr& layout, const Versions& versions) {
    FoundRowList live;
    for (const auto& [id, version] : versions) {
        if (version->batch) {
            live.push_back({.recent = &version->batch->rows, .row = version->row});
        }
    }
    Chunk rows{.rows = live.size()};
    for (const NamedType& column : layout->schema) {
        rows.columns.push_back(read_column(live, rows.columns.size(), column.type));
    }
    return make_stored_part(0, Partition(), std::make_shared<const MemoryPart>(layout, std::move(rows)));
}

StoredParts apply_fold(const PartLayoutPtr& layout, TableState state, const RecentRows& own) {
    PartEvents ignored;
    state.apply({.action = plan_fold(layout, state, own)}, ignored);
    return state.active_parts();
}

}  // namespace

std::vector<HideRows> masks_for(const TableState& state, std::span<const RowId> ids) {
    std::vector<HideRows> masks;
    state.parts.for_each([&](PartId id, const StoredPartPtr& part) {
        CountedVector<std::uint32_t> positions;
        find_row_ids(*part->rows, ids, [&](std::size_t /*index*/, std::uint32_t position) {
            if (!part->deleted.contains(position)) {
                positions.push_back(position);
            }
        });
        if (!positions.empty()) {
            masks.push_back({id, RowMask(positions), current_time()});
        }
    });
    return masks;
}

FoldRows plan_fold(const PartLayoutPtr& layout, const TableState& state, const RecentRows& own) {
    const Versions versions = latest_versions(state.recent, own);
    std::vector<RowId> ids(versions.size());
    std::ranges::transform(versions, ids.begin(), &Versions::value_type::first);
    return {.masks = masks_for(state, ids), .part = part_of(layout, versions), .through = state.recent.sequence()};
}

StoredParts folded_parts(const PartLayoutPtr& layout, const TableState& state, const RecentRows& own) {
    if (own.empty() && state.recent.empty()) {
        return state.active_parts();
    }
    if (!own.empty() || !state.folded) {
        return apply_fold(layout, state, own);
    }
    const std::lock_guard lock(state.folded->mutex);
    if (!state.folded->parts) {
        state.folded->parts = apply_fold(layout, state, own);
    }
    return *state.folded->parts;
}

void run_fold(Store& store, const Object& table, const TableState& state) {
    const TableFormat& format = *table.format;
    TemporaryFolders folders(store);
    FoldRows fold = plan_fold(format.layout, state);
    if (format.durable && fold.part.row_count > 0) {
        const Path folder = folders.reserve();
        fold.part = make_stored_part(*folders.claim(folder), Partition(),
                                     copy_part(store.folder().files(), folder, format.layout, *fold.part.rows));
    } else {
        fold.part.id = store.new_part_id();
    }
    store.commit(std::array{std::make_shared<const Change>(Change{table.id, std::move(fold), format.durable})},
                 folders);
}

}  // namespace howdah
