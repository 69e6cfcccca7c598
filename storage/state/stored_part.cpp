#include "storage/state/stored_part.h"

#include <algorithm>
#include <chrono>

#include "storage/part/memory_part.h"

namespace howdah {

PartView StoredPart::view() const {
    return {.part = rows,
            .name = name.text(),
            .partition_id = name.partition_id,
            .hidden_rows = deleted.as_bytes(row_count)};
}

StoredPart make_stored_part(PartId id, const Partition& partition, std::shared_ptr<const Part> rows) {
    const auto* memory = dynamic_cast<const MemoryPart*>(rows.get());
    StoredPart part{.id = id,
                    .name = {.partition_id = partition.id},
                    .partition_value = partition.value,
                    .rows = std::move(rows),
                    .in_memory = memory != nullptr,
                    .created_at = current_time()};
    part.row_count = part.rows->rows();
    part.bytes = memory ? memory->chunk().byte_size() : part.on_disk()->sizes().on_disk;
    return part;
}

std::vector<PartView> views_of(std::span<const StoredPartPtr> parts) {
    std::vector<PartView> views(parts.size());
    std::ranges::transform(parts, views.begin(), &StoredPart::view);
    return views;
}

std::vector<PartId> ids_of(std::span<const StoredPartPtr> parts) {
    std::vector<PartId> ids(parts.size());
    std::ranges::transform(parts, ids.begin(), &StoredPart::id);
    return ids;
}

std::uint64_t bytes_of(std::span<const StoredPartPtr> parts) {
    std::uint64_t bytes = 0;
    for (const StoredPartPtr& part : parts) {
        bytes += part->bytes;
    }
    return bytes;
}

std::vector<StoredParts> by_partition(StoredParts parts) {
    std::ranges::sort(parts, {}, &StoredPart::name);
    std::vector<StoredParts> partitions;
    for (StoredPartPtr& part : parts) {
        if (partitions.empty() || partitions.back().back()->name.partition_id != part->name.partition_id) {
            partitions.emplace_back();
        }
        partitions.back().push_back(std::move(part));
    }
    return partitions;
}

std::int64_t current_time() {
    return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
}

}  // namespace howdah
