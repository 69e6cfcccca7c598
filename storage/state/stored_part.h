#pragma once
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "storage/part/disk_part.h"
#include "storage/state/part_name.h"
#include "storage/state/row_mask.h"

namespace howdah {

/// Tells parts apart from the moment they are made, which their names cannot: those are given at commit.
using PartId = std::uint64_t;

struct Partition {
    std::string id = "all";         // See `is_valid_partition_id`.
    std::string value = "tuple()";  // As `system.parts.partition` shows it.
};

/// A part as the tree holds it. Its folder stays on disk for as long as `rows` is held.
struct StoredPart {
    PartId id = 0;
    PartName name;
    std::string partition_value;
    std::shared_ptr<const Part> rows;  // A DiskPart or a MemoryPart.
    bool in_memory = false;
    std::uint64_t row_count = 0;
    std::uint64_t bytes = 0;      // On disk or in memory.
    std::int64_t created_at = 0;  // Seconds since 1970.

    /// Rows that have been deleted, and that the next merge leaves out. Never all of them.
    RowMask deleted;
    std::int64_t first_deleted_at = 0;

    std::uint64_t live_rows() const { return row_count - deleted.count(); }
    /// Null if the rows are in memory.
    const DiskPart* on_disk() const { return dynamic_cast<const DiskPart*>(rows.get()); }
    Partition partition() const { return {name.partition_id, partition_value}; }
    PartView view() const;
};

using StoredPartPtr = std::shared_ptr<const StoredPart>;
using StoredParts = std::vector<StoredPartPtr>;

/// An unnamed part, made now. Requires: a DiskPart lies in the temporary folder for `id`.
StoredPart make_stored_part(PartId id, const Partition& partition, std::shared_ptr<const Part> rows);

std::vector<PartView> views_of(std::span<const StoredPartPtr> parts);
std::vector<PartId> ids_of(std::span<const StoredPartPtr> parts);
std::uint64_t bytes_of(std::span<const StoredPartPtr> parts);
/// The parts of each partition, in the order of their blocks.
std::vector<StoredParts> by_partition(StoredParts parts);

/// Seconds since 1970.
std::int64_t current_time();

}  // namespace howdah
