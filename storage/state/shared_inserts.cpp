#include "storage/state/shared_inserts.h"

#include <algorithm>

#include "storage/merge/sorting.h"
#include "storage/part/memory_part.h"

namespace howdah {

static const StoredPart& part_of(const Change& insert) {
    return std::get<AddPart>(insert.action).part;
}

bool is_tiny_insert(std::span<const ChangePtr> changes) {
    constexpr std::uint64_t tiny_part_bytes = 16 << 10;
    const auto* insert = changes.size() == 1 ? std::get_if<AddPart>(&changes[0]->action) : nullptr;
    return insert != nullptr && insert->part.in_memory && insert->part.row_count < tiny_part_rows &&
           insert->part.bytes < tiny_part_bytes && insert->part.deleted.empty();
}

bool can_share_part(const Change& first, const Change& second, const Root& root) {
    if (first.object != second.object || part_of(first).name.partition_id != part_of(second).name.partition_id) {
        return false;
    }
    const ObjectPtr table = root.definitions.find(first.object);
    return table && table->format && table->format->merges && table->format->rule->keeps_all_rows();
}

ChangePtr share_part(std::span<const ChangePtr> inserts, const Root& root) {
    const Change& first = *inserts.front();
    const ObjectPtr table = root.definitions.find(first.object);
    std::vector<const StoredPart*> parts(inserts.size());
    std::ranges::transform(inserts, parts.begin(), [](const ChangePtr& insert) { return &part_of(*insert); });
    auto rows = std::make_shared<const MemoryPart>(table->format->layout, sorted_together(parts, *table->format));
    StoredPart shared = make_stored_part(parts[0]->id, parts[0]->partition(), std::move(rows));
    return std::make_shared<const Change>(Change{first.object, AddPart{std::move(shared)}, first.logged});
}

Chunk sorted_together(std::span<const StoredPart* const> parts, const TableFormat& format) {
    std::vector<Chunk> pieces(parts.size());
    std::ranges::transform(parts, pieces.begin(),
                           [](const StoredPart* part) { return static_cast<const MemoryPart&>(*part->rows).chunk(); });
    return sort_and_reduce(*format.layout, *format.rule, concatenate(pieces)).compact();
}

}  // namespace howdah
