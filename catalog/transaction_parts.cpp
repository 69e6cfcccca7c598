// How a transaction adds, replaces, detaches and merges parts.
#include <algorithm>
#include <set>

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "core/error.h"
#include "storage/part/memory_part.h"
#include "storage/state/merge_job.h"
#include "storage/state/store.h"
#include "storage/state/temporary_folders.h"
#include "storage/state/upkeep.h"

namespace howdah {
namespace {

/// Once a transaction has this much for the log, all but its tiny parts get folders.
constexpr std::size_t large_record_bytes = 16 << 20;
constexpr std::size_t tiny_part_bytes = 16 << 10;

MergePlan plan_optimize(const StoredParts& parts, const std::optional<std::string>& partition_id, bool final) {
    std::vector<StoredParts> partitions = by_partition(parts);
    std::erase_if(partitions, [&](const StoredParts& partition) {
        const PartName& name = partition.front()->name;
        const bool is_merged = partition.size() == 1 && (!final || (name.level > 0 && name.mutation == 0));
        return is_merged || (partition_id && name.partition_id != *partition_id);
    });
    if (!final && partitions.size() > 1) {
        return {.groups = {*std::ranges::max_element(partitions, {}, &StoredParts::size)}};
    }
    return {.groups = std::move(partitions)};
}

}  // namespace

FileSystem& Transaction::files() const {
    return catalog_.store().folder().files();
}

Path Transaction::new_part_folder() {
    return folders_->reserve();
}

void Transaction::record_rows(const Table& table, decltype(Change::action) action) {
    HOWDAH_ASSERT(std::holds_alternative<AddPart>(action) || is_pinned(table.id));
    record({table.id, std::move(action), table.format->durable});
}

StoredPart Transaction::copy_to_folder(const Table& table, const Partition& partition, const Part& rows) {
    cancellation_.check();
    const Path folder = folders_->reserve();
    return make_stored_part(*folders_->claim(folder), partition,
                            copy_part(files(), folder, table.format->layout, rows));
}

StoredPart Transaction::keep_part(const Table& table, const Partition& partition, std::shared_ptr<const Part> rows) {
    HOWDAH_ASSERT(table.format && is_valid_partition_id(partition.id));
    if (!rows || rows->rows() == 0) {
        return {};
    }
    if (const auto* on_disk = dynamic_cast<const DiskPart*>(rows.get())) {
        HOWDAH_ASSERT(table.format->durable);
        const std::optional<PartId> own = folders_->claim(on_disk->folder());
        return own ? make_stored_part(*own, partition, std::move(rows)) : copy_to_folder(table, partition, *rows);
    }
    if (rows->schema() != table.format->layout->schema) {  // It comes from a table whose columns have other names.
        rows = std::make_shared<const MemoryPart>(table.format->layout, static_cast<const MemoryPart&>(*rows).chunk());
    }
    StoredPart part = make_stored_part(catalog_.store().new_part_id(), partition, std::move(rows));
    if (table.format->durable) {
        if (part.bytes > (bytes_for_log_ < large_record_bytes ? small_part_bytes : tiny_part_bytes)) {
            return copy_to_folder(table, partition, *part.rows);
        }
        bytes_for_log_ += part.bytes;
    }
    return part;
}

void Transaction::add_part(const Table& table, const Partition& partition, std::shared_ptr<const Part> rows) {
    StoredPart part = keep_part(table, partition, std::move(rows));
    if (part.row_count == 0) {
        return;
    }
    if (part.in_memory) {
        catalog_.upkeep().keep_pace(table, cancellation_);
    }
    record_rows(table, AddPart{std::move(part)});
}

void Transaction::drop_parts(const Table& table, std::span<const StoredPartPtr> parts) {
    if (!parts.empty()) {
        record_rows(table, DropParts{ids_of(parts)});
    }
}

void Transaction::mutate(const Table& table, std::string command, std::span<const MutatedPart> parts) {
    Mutate mutation{.command = std::move(command), .created_at = current_time()};
    for (const auto& [source, result] : parts) {
        mutation.steps.push_back({source->id, keep_part(table, source->partition(), result)});
    }
    record_rows(table, std::move(mutation));
}

void Transaction::detach_parts(const Table& table, std::span<const StoredPartPtr> parts) {
    const std::vector<PartName> detached = detached_parts(table);
    for (const StoredPartPtr& part : parts) {
        if (std::ranges::binary_search(detached, part->name)) {
            throw Error(SqlState::duplicate_object, R"(table "{}" already has a detached part named "{}")", table.name,
                        part->name.text())
                .with_hint("Attach or drop that part first.");
        }
        // Readers may still use the part's own folder, so it is a linked copy that moves.
        const StoredPart copy = copy_to_folder(table, part->partition(), *part->rows);
        record_rows(table, Errand{Errand::Kind::place, copy.id, part->name.text()});
    }
    drop_parts(table, parts);
}

std::vector<PartName> Transaction::detached_parts(const Table& table) {
    std::set<std::string> names;
    std::ranges::copy(files().list(catalog_.store().folder().detached(table.id)), std::inserter(names, names.end()));
    latest_snapshot().state(table).errands.for_each([&](PartId /*id*/, const Errand& errand) {
        names.erase(errand.name);
        if (errand.kind == Errand::Kind::place) {
            names.insert(errand.name);
        }
    });
    std::vector<PartName> parts;
    for (const std::string& name : names) {
        if (std::optional<PartName> parsed = PartName::parse(name)) {
            parts.push_back(std::move(*parsed));
        }
    }
    std::ranges::sort(parts);
    return parts;
}

Path Transaction::detached_folder(const Table& table, const PartName& name) {
    const DataFolder& folder = catalog_.store().folder();
    Path place = folder.detached(table.id) / name.text();
    latest_snapshot().state(table).errands.for_each([&](PartId id, const Errand& errand) {
        if (errand.name == name.text() && files().exists(folder.temporary(id))) {
            place = folder.temporary(id);
        }
    });
    return place;
}

void Transaction::attach_part(const Table& table, const PartName& name,
                              const std::function<Partition(const Part&)>& partition_of) {
    require_detached(table, name);
    const auto detached = DiskPart::open_checked(files(), detached_folder(table, name), table.format->layout);
    if (detached->rows() > 0) {
        record_rows(table, AddPart{copy_to_folder(table, partition_of(*detached), *detached)});
    }
    drop_detached_part(table, name);
}

void Transaction::drop_detached_part(const Table& table, const PartName& name) {
    require_detached(table, name);
    record_rows(table, Errand{Errand::Kind::remove, catalog_.store().new_part_id(), name.text()});
}

void Transaction::require_detached(const Table& table, const PartName& name) {
    if (!std::ranges::binary_search(detached_parts(table), name)) {
        throw Error(SqlState::undefined_object, R"(table "{}" has no detached part named "{}")", table.name,
                    name.text())
            .with_hint("system.detached_parts lists them.");
    }
}

void Transaction::optimize(const Table& table, const std::optional<std::string>& partition_id, bool final) {
    HOWDAH_ASSERT(!has_changes() && table.format);
    if (!catalog_.upkeep().allows_merges(table.id)) {
        throw Error(SqlState::object_not_in_prerequisite_state, "merges of table \"{}\" are stopped", table.name)
            .with_hint("Run SYSTEM START MERGES first.");
    }
    for (Pin& pin : pins_) {
        if (pin.table == table.id) {
            pin.state.reset();  // Its parts are about to go, so the next lock must pin anew.
        }
    }
    // Merging changes no rows, so it works on the latest parts whatever the snapshot shows.
    const Savepoint before = savepoint();
    acquire({table.id}, LockMode::rewrite);
    {
        const Upkeep::Fence fence = catalog_.upkeep().fence(table.id, true, cancellation_);
        MergePlan plan = plan_optimize(fence.root->table(table.id).active_parts(), partition_id, final);
        for (StoredParts& partition : plan.groups) {
            const MergePlan one{.groups = {std::move(partition)}, .into_memory = !table.format->durable};
            run_merge_job(catalog_.store(), table, one, cancellation_);
        }
    }
    rollback_to(before);
}

}  // namespace howdah
