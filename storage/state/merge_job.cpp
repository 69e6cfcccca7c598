#include "storage/state/merge_job.h"

#include <algorithm>

#include "core/parallel.h"
#include "storage/merge/merger.h"
#include "storage/part/memory_part.h"
#include "storage/part/part_writer.h"
#include "storage/state/replicator.h"
#include "storage/state/shared_inserts.h"
#include "storage/state/store.h"
#include "storage/state/temporary_folders.h"

namespace howdah {
namespace {

Chunk merged_rows(const TableFormat& format, const StoredParts& sources) {
    const auto is_tiny = [](const auto& part) { return part->row_count < tiny_part_rows && part->deleted.empty(); };
    if (!format.rule->keeps_all_rows() || !std::ranges::all_of(sources, is_tiny)) {
        return merge_parts(views_of(sources), format.rule, format.layout).compact();
    }
    std::vector<const StoredPart*> parts(sources.size());
    std::ranges::transform(sources, parts.begin(), &StoredPartPtr::get);
    return sorted_together(parts, format);
}

StoredPart merge_in_memory(Store& store, const TableFormat& format, const StoredParts& sources) {
    Chunk rows = merged_rows(format, sources);
    StoredPart result = make_stored_part(store.new_part_id(), sources.front()->partition(),
                                         std::make_shared<const MemoryPart>(format.layout, std::move(rows)));
    result.name = merged_name(sources);
    result.created_at = sources.front()->created_at;  // Or a steady flood would never be old enough to flush.
    return result;
}

StoredPart write_to_folder(FileSystem& files, const TableFormat& format, const StoredParts& sources, bool may_copy,
                           TemporaryFolders& folders, const Cancellation& cancellation) {
    const StoredPart& first = *sources.front();
    const Path folder = folders.reserve();
    if (may_copy && sources.size() == 1 && first.in_memory) {
        StoredPart result = make_stored_part(*folders.claim(folder), first.partition(),
                                             copy_part(files, folder, format.layout, *first.rows));
        result.name = first.name;
        result.created_at = first.created_at;
        result.deleted = first.deleted;
        result.first_deleted_at = first.first_deleted_at;
        return result;
    }
    PartWriter writer(files, folder, format.layout);
    merge_parts(views_of(sources), format.rule, writer, cancellation);
    StoredPart result = make_stored_part(*folders.claim(folder), first.partition(), writer.finish());
    result.name = merged_name(sources);
    return result;
}

/// Whether it only moves a part from memory to disk, which no other replica needs to know.
bool is_plain_flush(const StoredParts& sources, const MergePlan& plan) {
    return sources.size() == 1 && sources.front()->in_memory && !plan.rule && !plan.into_memory;
}

}  // namespace

std::shared_ptr<const DiskPart> copy_part(FileSystem& files, const Path& folder, const PartLayoutPtr& layout,
                                          const Part& rows) {
    return PartWriter(files, folder, layout, rows, {}).finish();
}

void run_merge_job(Store& store, const Object& table, const MergePlan& plan, const Cancellation& cancellation) {
    TableFormat format = *table.format;
    format.rule = plan.rule ? plan.rule : format.rule;
    TemporaryFolders folders(store);
    std::vector<ChangePtr> changes(plan.groups.size());
    parallel_for(changes.size(), [&](std::size_t group) {
        cancellation.check();
        const StoredParts& sources = plan.groups[group];
        StoredPart result = plan.into_memory ? merge_in_memory(store, format, sources)
                                             : write_to_folder(store.folder().files(), format, sources, !plan.rule,
                                                               folders, cancellation);
        changes[group] = std::make_shared<const Change>(
            Change{table.id, ReplaceParts{ids_of(sources), std::move(result)}, format.durable});
    });
    const auto is_local = [&](const StoredParts& sources) { return is_plain_flush(sources, plan); };
    if (format.is_replicated && !std::ranges::all_of(plan.groups, is_local)) {
        store.replicator()->commit(changes, folders, {}, cancellation);
    } else {
        store.commit(changes, folders);
    }
}

}  // namespace howdah
