#include "storage/state/merge_job.h"

#include <algorithm>
#include <set>

#include "core/parallel.h"
#include "storage/merge/key_reducer.h"
#include "storage/merge/merge_memory.h"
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

/// While the parts are too many to read at once, merges neighbours into parts of `interim`.
std::vector<PartView> merge_until_they_fit(FileSystem& files, const TableFormat& format, std::vector<PartView> parts,
                                           const MergeRule& last_rule, TemporaryFolders& interim,
                                           const Cancellation& cancellation) {
    const KeyReducer last_reducer(*format.layout, last_rule);
    const KeyReducer reducer(*format.layout, *format.rule);
    std::set<const Part*> own;
    for (std::size_t first = 0; sources_that_fit(parts, last_reducer.columns()) < parts.size(); ++first) {
        first = first + 2 <= parts.size() ? first : 0;
        std::span<PartView> group = std::span(parts).subspan(first);
        group = group.first(sources_that_fit(group, reducer.columns()));
        PartWriter writer(files, interim.reserve(), format.layout);
        merge_parts(group, format.rule, writer, cancellation);
        const PartView merged{.part = writer.finish()};
        for (const PartView& view : group) {
            if (own.erase(view.part.get()) > 0) {
                files.remove(static_cast<const DiskPart&>(*view.part).folder());
            }
        }
        own.insert(merged.part.get());
        group.front() = merged;
        parts.erase(parts.begin() + first + 1, parts.begin() + first + group.size());
    }
    return parts;
}

/// `rule` is in place of the table's, if there is one.
StoredPart write_to_folder(Store& store, const TableFormat& format, const StoredParts& sources,
                           const MergeRulePtr& rule, TemporaryFolders& folders, const Cancellation& cancellation) {
    FileSystem& files = store.folder().files();
    const StoredPart& first = *sources.front();
    const Path folder = folders.reserve();
    if (!rule && sources.size() == 1 && first.in_memory) {
        StoredPart result = make_stored_part(*folders.claim(folder), first.partition(),
                                             copy_part(files, folder, format.layout, *first.rows));
        result.name = first.name;
        result.created_at = first.created_at;
        result.deleted = first.deleted;
        result.first_deleted_at = first.first_deleted_at;
        return result;
    }
    const MergeRulePtr& last_rule = rule ? rule : format.rule;
    std::vector<PartView> parts = views_of(sources);
    const Owner room = await_room_to_merge(parts, cancellation);
    TemporaryFolders interim(store);
    parts = merge_until_they_fit(files, format, std::move(parts), *last_rule, interim, cancellation);
    PartWriter writer(files, folder, format.layout);
    merge_parts(parts, last_rule, writer, cancellation);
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
    MemoryBudget own_budget;  // So that a large merge is refused memory before a small statement is.
    const MemoryBudgetScope budget(MemoryBudgetScope::current() != nullptr ? MemoryBudgetScope::current()
                                                                           : &own_budget);
    TemporaryFolders folders(store);
    std::vector<ChangePtr> changes(plan.groups.size());
    parallel_for(changes.size(), [&](std::size_t group) {
        cancellation.check();
        const StoredParts& sources = plan.groups[group];
        StoredPart result = plan.into_memory
                                ? merge_in_memory(store, format, sources)
                                : write_to_folder(store, *table.format, sources, plan.rule, folders, cancellation);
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
