// How a transaction adds, replaces, detaches and merges parts.
#include <algorithm>
#include <array>
#include <set>

#include "catalog/catalog.h"
#include "catalog/held_rows.h"
#include "catalog/transaction.h"
#include "core/error.h"
#include "core/parallel.h"
#include "storage/merge/merger.h"
#include "storage/part/memory_part.h"
#include "storage/part/part_writer.h"
#include "storage/state/merge_job.h"
#include "storage/state/shared_inserts.h"
#include "storage/state/store.h"
#include "storage/state/temporary_folders.h"
#include "storage/state/upkeep.h"

namespace howdah {
namespace {

/// Once a transaction has this much for the log, all but its tiny parts get folders.
std::size_t large_record_bytes() {
    return std::min<std::size_t>(16 << 20, memory_limit() / 32);
}

constexpr std::size_t tiny_part_bytes = 16 << 10;

MergePlan plan_optimize(const StoredParts& parts, const std::optional<std::string>& partition_id, bool final,
                        bool rewrites_all) {
    std::vector<StoredParts> partitions = by_partition(parts);
    std::erase_if(partitions, [&](const StoredParts& partition) {
        const PartName& name = partition.front()->name;
        const bool is_reduced = name.level > 0 && name.mutation == 0;
        const bool is_merged =
            partition.size() == 1 && !rewrites_all && partition.front()->deleted.empty() && (!final || is_reduced);
        return is_merged || (partition_id && name.partition_id != *partition_id);
    });
    if (!final && !rewrites_all && partitions.size() > 1) {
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
    HOWDAH_ASSERT(std::holds_alternative<AddPart>(action) || std::holds_alternative<InsertToken>(action) ||
                  is_pinned(table.id));
    touches_replica_ = touches_replica_ || table.is_replicated();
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
        if (part.bytes > (bytes_for_log_ < large_record_bytes() ? small_part_bytes : tiny_part_bytes)) {
            return copy_to_folder(table, partition, *part.rows);
        }
        hold_for_log(part.bytes, bytes_for_log_);
    } else {
        require_room_to_stay(catalog_.store().root()->table(table.id).bytes_in_memory);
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

bool Transaction::commit_later(std::function<void(std::exception_ptr failure)> then) {
    if (!is_tiny_insert(changes_) || !participants_.empty() || touches_replica_ || folders_->count() > 0) {
        return false;
    }
    catalog_.store().commit_later(changes_[0], [this, then = std::move(then)](std::exception_ptr failure) {
        rollback_to({});
        then(std::move(failure));
    });
    return true;
}

void Transaction::link_part(const Table& table, const StoredPart& part) {
    std::shared_ptr<const Part> rows = part.rows;
    if (!part.in_memory && !table.format->durable) {
        const std::array whole = {PartView{.part = rows}};
        rows = std::make_shared<const MemoryPart>(table.format->layout,
                                                  merge_parts(whole, plain_rule(), table.format->layout).compact());
    }
    StoredPart linked = keep_part(table, part.partition(), std::move(rows));
    linked.deleted = part.deleted;
    linked.first_deleted_at = part.first_deleted_at;
    record_rows(table, AddPart{std::move(linked)});
}

void Transaction::hide_rows(const Table& table, const StoredPartPtr& part, Selection rows) {
    if (!rows.empty()) {
        HOWDAH_ASSERT(std::ranges::max(rows) < part->row_count);
        record_rows(table, HideRows{part->id, RowMask(rows), current_time()});
    }
}

bool Transaction::has_token(const Table& table, const std::string& token) {
    acquire({table.id, token}, LockMode::define);
    const auto adds_it = [&](const ChangePtr& change) {
        const auto* added = std::get_if<InsertToken>(&change->action);
        return added && change->object == table.id && added->text == token;
    };
    // This transaction's own DROP PARTITION may have made the table forget it.
    const bool may_have =
        catalog_.store().root()->table(table.id).tokens.contains(token) || std::ranges::any_of(changes_, adds_it);
    return may_have && latest_snapshot().state(table).tokens.contains(token);
}

void Transaction::add_token(const Table& table, const std::string& token, const Savepoint& start) {
    std::set<std::string> partitions;
    for (const ChangePtr& change : std::span(changes_).subspan(start.changes)) {
        if (const auto* added = std::get_if<AddPart>(&change->action); added && change->object == table.id) {
            partitions.insert(added->part.name.partition_id);
        }
    }
    record_rows(table, InsertToken{token, {partitions.begin(), partitions.end()}});
}

void Transaction::drop_parts(const Table& table, std::span<const StoredPartPtr> parts) {
    if (!parts.empty()) {
        record_rows(table, DropParts{ids_of(parts)});
    }
}

void Transaction::mutate(const Table& table, std::string command, std::span<const MutatedPart> parts) {
    Mutate mutation{.command = std::move(command), .created_at = current_time()};
    const TableState state = view().state(table);
    for (const auto& [source, result, keeps_rows] : parts) {
        if (state.parts.find(source->id)) {  // Or `hide_rows` has taken its last row.
            HOWDAH_ASSERT(!keeps_rows || !result || source->deleted.empty() || result->rows() == source->row_count);
            mutation.steps.push_back({source->id, keep_part(table, source->partition(), result), keeps_rows});
        }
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
        // Readers may still use the part's own folder, so it is a copy that moves. Masks are not in folders.
        const Path copy = folders_->reserve();
        if (part->deleted.empty()) {
            copy_part(files(), copy, table.format->layout, *part->rows);
        } else {
            PartWriter writer(files(), copy, table.format->layout);
            merge_parts(std::array{part->view()}, plain_rule(), writer, cancellation_);
            writer.finish();
        }
        record_rows(table, Errand{Errand::Kind::place, *folders_->claim(copy), part->name.text()});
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

void Transaction::optimize(const Table& table, const std::optional<std::string>& partition_id, bool final,
                           const MergeRulePtr& rule) {
    HOWDAH_ASSERT(!has_changes() && table.format);
    if (!catalog_.upkeep().allows_merges(table.id)) {
        throw Error(SqlState::object_not_in_prerequisite_state, "merges of table \"{}\" are stopped", table.name)
            .with_hint("Run SYSTEM START MERGES first.");
    }
    if (rule) {
        require_writable(table.parent);
    }
    unpin(table.id);  // Its parts are about to go.
    // Merging changes no rows, so it works on the latest parts whatever the snapshot shows.
    const Savepoint before = savepoint();
    acquire({table.id}, LockMode::rewrite);
    {
        const Upkeep::Fence fence = catalog_.upkeep().fence(table.id, true, cancellation_);
        const ObjectPtr latest = fence.root->definitions.find(table.id);
        if (!latest || (rule && latest.get() != &table)) {
            throw Error(SqlState::serialization_failure, "table \"{}\" was changed by a concurrent transaction",
                        table.name);
        }
        MergePlan plan =
            plan_optimize(fence.root->table(table.id).active_parts(), partition_id, final, rule != nullptr);
        parallel_for(plan.groups.size(), [&](std::size_t partition) {
            const MergePlan one{
                .groups = {std::move(plan.groups[partition])}, .into_memory = !table.format->durable, .rule = rule};
            catalog_.upkeep().merge(*latest, one, cancellation_);
        });
    }
    rollback_to(before);
}

}  // namespace howdah
