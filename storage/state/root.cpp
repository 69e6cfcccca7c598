#include "storage/state/root.h"

#include <algorithm>
#include <set>

#include "core/error.h"

namespace howdah {
namespace {

constexpr std::size_t mutations_to_remember = 100;

auto collect_into(std::vector<ObjectPtr>& objects) {
    return [&objects](const auto& /*key*/, const ObjectPtr& object) { objects.push_back(object); };
}

}  // namespace

ObjectPtr Definitions::find(ObjectId id) const {
    const ObjectPtr* found = by_id_.find(id);
    return found ? *found : nullptr;
}

ObjectPtr Definitions::find(ObjectId parent, const std::string& name) const {
    const ObjectPtr* found = by_name_.find({parent, name});
    return found ? *found : nullptr;
}

std::vector<ObjectPtr> Definitions::all() const {
    std::vector<ObjectPtr> objects;
    by_id_.for_each(collect_into(objects));
    return objects;
}

std::vector<ObjectPtr> Definitions::children(ObjectId parent) const {
    std::vector<ObjectPtr> objects;
    by_name_.for_each_between({parent, ""}, {parent + 1, ""}, collect_into(objects));
    return objects;
}

std::vector<ObjectPtr> Definitions::dependents(ObjectId object) const {
    std::vector<ObjectPtr> objects;
    by_dependency_.for_each_between({object, no_object}, {object + 1, no_object}, collect_into(objects));
    return objects;
}

void Definitions::apply(const Change& change) {
    erase(change.object);
    if (const auto* put_object = std::get_if<PutObject>(&change.action)) {
        put(put_object->object);
    }
}

void Definitions::put(const ObjectPtr& object) {
    HOWDAH_ASSERT(!find(object->parent, object->name));
    by_id_.put(object->id, object);
    by_name_.put({object->parent, object->name}, object);
    for (const ObjectId dependency : object->depends_on) {
        by_dependency_.put({dependency, object->id}, object);
    }
}

void Definitions::erase(ObjectId id) {
    const ObjectPtr object = find(id);
    if (!object) {
        return;
    }
    by_id_.erase(id);
    by_name_.erase({object->parent, object->name});
    for (const ObjectId dependency : object->depends_on) {
        by_dependency_.erase({dependency, id});
    }
}

StoredParts TableState::active_parts() const {
    StoredParts active;
    active.reserve(parts.size());
    parts.for_each([&](PartId /*id*/, const StoredPartPtr& part) { active.push_back(part); });
    std::ranges::sort(active, {}, [](const StoredPartPtr& part) { return part->name.max_block; });
    return active;
}

void TableState::add(StoredPartPtr part) {
    if (part->in_memory) {
        ++parts_in_memory;
        bytes_in_memory += part->bytes;
    }
    const PartId id = part->id;
    parts.put(id, std::move(part));
}

StoredPartPtr TableState::remove(PartId id) {
    const StoredPartPtr* found = parts.find(id);
    if (found == nullptr) {  // Locks prevent this, but for what comes from another replica.
        throw Error(SqlState::serialization_failure, "a part was replaced by a concurrent change");
    }
    StoredPartPtr part = *found;
    if (part->in_memory) {
        --parts_in_memory;
        bytes_in_memory -= part->bytes;
    }
    parts.erase(id);
    return part;
}

void TableState::add_named(ObjectId table, StoredPart part, PartName name, PartEvents& events) {
    if (part.row_count == 0) {
        return;
    }
    part.name = std::move(name);
    events.added.push_back({table, std::make_shared<const StoredPart>(std::move(part))});
    add(events.added.back().part);
}

void TableState::mutate(ObjectId table, const Mutate& mutation, PartEvents& events) {
    const std::uint64_t block = next_block++;
    for (const Mutate::Step& step : mutation.steps) {
        events.replaced.push_back({table, remove(step.source)});
        const StoredPartPtr source = events.replaced.back().part;
        StoredPart result = step.result;
        if (step.keeps_rows) {
            result.deleted = source->deleted;
            result.first_deleted_at = source->first_deleted_at;
        }
        PartName name = source->name;
        name.mutation = block;
        add_named(table, std::move(result), std::move(name), events);
    }
    if (!mutation.command.empty()) {
        mutations.put(block, {block, mutation.command, mutation.created_at});
    }
    if (mutations.size() > mutations_to_remember) {
        mutations.erase(mutations.first_key());
    }
}

void TableState::drop(ObjectId table, const DropParts& dropped, PartEvents& events) {
    std::set<std::string> emptied;
    for (const PartId id : dropped.parts) {
        events.dropped.push_back({table, remove(id)});
        emptied.insert(events.dropped.back().part->name.partition_id);
    }
    parts.for_each([&](PartId /*id*/, const StoredPartPtr& part) { emptied.erase(part->name.partition_id); });
    tokens.forget_partitions(emptied);
}

void TableState::hide(ObjectId table, const HideRows& hidden, PartEvents& events) {
    StoredPartPtr source = remove(hidden.part);
    StoredPart result = *source;
    result.deleted = source->deleted.united_with(hidden.rows);
    result.first_deleted_at = source->deleted.empty() ? hidden.time : source->first_deleted_at;
    if (result.live_rows() == 0) {
        events.dropped.push_back({table, std::move(source)});
    } else {
        add(std::make_shared<const StoredPart>(std::move(result)));
        events.thinned.push_back(table);
    }
}

void TableState::fold(ObjectId table, const FoldRows& fold, PartEvents& events) {
    for (const HideRows& mask : fold.masks) {
        hide(table, mask, events);
    }
    if (fold.part.row_count > 0) {
        const std::uint64_t block = next_block++;
        add_named(table, fold.part, {fold.part.name.partition_id, block, block}, events);
    }
    recent.forget(fold.through);
}

void TableState::advance(const Advance& advance) {
    position = advance.position;
    if (advance.history) {
        next_block = advance.history->next_block;
        mutations = advance.history->mutations;
        tokens = advance.history->tokens;
        ++version;
    }
}

void TableState::apply(const Change& change, PartEvents& events) {
    if (const auto* addition = std::get_if<AddPart>(&change.action)) {
        const std::uint64_t block = next_block++;
        add_named(change.object, addition->part, {addition->part.name.partition_id, block, block}, events);
        ++version;
    } else if (const auto* dropped = std::get_if<DropParts>(&change.action)) {
        drop(change.object, *dropped, events);
        ++version;
    } else if (const auto* hidden = std::get_if<HideRows>(&change.action)) {
        hide(change.object, *hidden, events);
        ++version;
    } else if (const auto* write = std::get_if<WriteRows>(&change.action)) {
        recent.add(write->batch);
        events.written.push_back(change.object);
        ++version;
    } else if (const auto* folding = std::get_if<FoldRows>(&change.action)) {
        fold(change.object, *folding, events);
    } else if (const auto* token = std::get_if<InsertToken>(&change.action)) {
        tokens.add(*token);
    } else if (const auto* replace = std::get_if<ReplaceParts>(&change.action)) {
        for (const PartId id : replace->sources) {
            events.replaced.push_back({change.object, remove(id)});
        }
        add_named(change.object, replace->result, replace->result.name, events);
    } else if (const auto* mutation = std::get_if<Mutate>(&change.action)) {
        mutate(change.object, *mutation, events);
        ++version;
    } else if (const auto* step = std::get_if<Advance>(&change.action)) {
        advance(*step);
    } else if (const auto* errand = std::get_if<Errand>(&change.action)) {
        errands.put(errand->id, *errand);
    } else {
        for (const PartId id : std::get<FinishErrands>(change.action).errands) {
            errands.erase(id);
        }
    }
    folded = recent.empty() ? nullptr : std::make_shared<FoldedParts>();
}

TableState Root::table(ObjectId id) const {
    const TableState* found = tables.find(id);
    return found ? *found : TableState();
}

void Root::apply(const Change& change, PartEvents& events) {
    if (std::holds_alternative<DropObject>(change.action)) {
        for (StoredPartPtr& part : table(change.object).active_parts()) {
            events.dropped.push_back({change.object, std::move(part)});
        }
        tables.erase(change.object);
    }
    if (change.is_definition()) {
        definitions.apply(change);
        events.redefined.push_back(change.object);
        next_object = std::max(next_object, change.object + 1);
        return;
    }
    if (!definitions.find(change.object)) {
        throw Error(SqlState::undefined_table, "table with OID {} has been dropped", change.object);
    }
    tables[change.object].apply(change, events);
    for (const PartId id : change.new_ids()) {
        next_part = std::max(next_part, id + 1);
    }
}

}  // namespace howdah
