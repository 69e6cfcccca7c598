#include "cluster/replication/shipment.h"

#include <algorithm>

#include "catalog/catalog.h"
#include "core/bytes.h"
#include "storage/state/state_encoding.h"
#include "storage/state/store.h"
#include "storage/state/temporary_folders.h"

namespace howdah::cluster {
namespace {

/// The parts with rows that a change brings.
std::vector<StoredPart*> new_parts(Change& change) {
    std::vector<StoredPart*> parts;
    if (auto* addition = std::get_if<AddPart>(&change.action)) {
        parts.push_back(&addition->part);
    } else if (auto* replacement = std::get_if<ReplaceParts>(&change.action)) {
        parts.push_back(&replacement->result);
    } else if (auto* mutation = std::get_if<Mutate>(&change.action)) {
        std::ranges::transform(mutation->steps, std::back_inserter(parts), [](auto& step) { return &step.result; });
    }
    std::erase_if(parts, [](const StoredPart* part) { return part->row_count == 0; });
    return parts;
}

/// The ids of the parts that a change needs.
std::vector<PartId*> source_ids(Change& change) {
    std::vector<PartId*> ids;
    const auto include = [&](std::vector<PartId>& list) {
        std::ranges::transform(list, std::back_inserter(ids), [](PartId& id) { return &id; });
    };
    if (auto* drop = std::get_if<DropParts>(&change.action)) {
        include(drop->parts);
    } else if (auto* replacement = std::get_if<ReplaceParts>(&change.action)) {
        include(replacement->sources);
    } else if (auto* hidden = std::get_if<HideRows>(&change.action)) {
        ids.push_back(&hidden->part);
    } else if (auto* mutation = std::get_if<Mutate>(&change.action)) {
        std::ranges::transform(mutation->steps, std::back_inserter(ids), [](auto& step) { return &step.source; });
    }
    return ids;
}

const Table* defined_table(const Change& change) {
    const auto* put = std::get_if<PutObject>(&change.action);
    return put != nullptr ? static_cast<const Table*>(put->object.get()) : nullptr;
}

/// `own`, with what replicas share taken from `other`.
TableDefinition adopted(TableDefinition own, const TableDefinition& other) {
    own.columns = other.columns;
    own.storage = other.storage;
    own.comment = other.comment;
    own.layout = other.layout;
    own.merge = other.merge;
    own.old_parts_lifetime = other.old_parts_lifetime;
    return own;
}

std::string shared_bytes(const Table& table) {
    ByteWriter out;
    const auto same_rule = [&](const TableDefinition& /*definition*/) { return table.format->rule; };
    Table(no_object, no_object, "", adopted({}, table.definition), same_rule).encode(out);
    return out.finish();
}

}  // namespace

bool differ_in_definition(const Table& first, const Table& second) {
    return shared_bytes(first) != shared_bytes(second);
}

void Shipment::name_sources(const TableState& state) {
    for (const ChangePtr& shared : changes) {
        Change change = *shared;
        for (const PartId* id : source_ids(change)) {
            if (const StoredPartPtr* part = state.parts.find(*id)) {
                sources[*id] = (*part)->name;
            }
        }
    }
}

Reach Shipment::reach(const Table& local) const {
    Reach reach = Reach::new_rows;
    for (const ChangePtr& change : changes) {
        if (const Table* defined = defined_table(*change);
            defined != nullptr && differ_in_definition(local, *defined)) {
            return Reach::definition;
        }
        if (!std::holds_alternative<AddPart>(change->action) && !std::holds_alternative<InsertToken>(change->action)) {
            reach = Reach::parts;
        }
    }
    return reach;
}

bool Shipment::is_merge() const {
    return std::holds_alternative<ReplaceParts>(changes.front()->action);
}

const Table& Shipment::resulting_table() const {
    const auto last = std::find_if(changes.rbegin(), changes.rend(),
                                   [](const ChangePtr& change) { return defined_table(*change) != nullptr; });
    return last == changes.rend() ? *table : *defined_table(**last);
}

void Shipment::write(ByteWriter& out) const {
    table->encode(out);
    out.write_string(encode_changes(changes));
    out.write_varint(sources.size());
    for (const auto& [id, name] : sources) {
        out.write_varint(id);
        out.write_string(name.text());
    }
}

std::vector<Shipment::Folder> Shipment::folders(Catalog& catalog) const {
    std::vector<Folder> all;
    for (const ChangePtr& shared : changes) {
        Change change = *shared;
        std::map<PartId, std::string> bases;
        if (const auto* mutation = std::get_if<Mutate>(&change.action)) {
            for (const Mutate::Step& step : mutation->steps) {
                bases[step.result.id] = sources.contains(step.source) ? sources.at(step.source).text() : "";
            }
        }
        for (const StoredPart* part : new_parts(change)) {
            if (!part->in_memory) {
                all.push_back({part->id, part->on_disk()->folder(), bases[part->id]});
            }
        }
        if (const auto* errand = std::get_if<Errand>(&change.action);
            errand != nullptr && errand->kind == Errand::Kind::place) {
            all.push_back({errand->id, catalog.store().folder().temporary(errand->id)});
        }
    }
    return all;
}

Parcel::Parcel(Catalog& catalog, ByteReader& in, const FolderSource& fill, std::shared_ptr<TemporaryFolders> folders)
    : catalog_(catalog), folders_(folders ? std::move(folders) : std::make_shared<TemporaryFolders>(catalog.store())) {
    Store& store = catalog.store();
    const ObjectDecoder decode = [&](ByteReader& bytes) { return decode_object(bytes, catalog.rule_maker()); };
    shipment_.table = std::static_pointer_cast<const Table>(decode(in));
    PartLayoutPtr layout = shipment_.table->format->layout;
    for (Change& change : decode_changes(in.read_string(), decode, shipment_.table)) {
        layout = defined_table(change) != nullptr ? defined_table(change)->format->layout : layout;
        for (StoredPart* part : new_parts(change)) {
            if (part->in_memory) {
                local_ids_[part->id] = store.new_part_id();
            } else {
                part->rows = DiskPart::open_checked(store.folder().files(), take_folder(part->id, fill), layout);
            }
        }
        if (const auto* errand = std::get_if<Errand>(&change.action)) {
            if (errand->kind == Errand::Kind::place) {
                take_folder(errand->id, fill);
            } else {
                local_ids_[errand->id] = store.new_part_id();
            }
        }
        shipment_.changes.push_back(std::make_shared<const Change>(std::move(change)));
    }
    for (std::uint64_t left = in.read_varint(); left > 0; --left) {
        const PartId id = in.read_varint();
        shipment_.sources[id] = PartName::parse(in.read_string()).value();
    }
}

Path Parcel::take_folder(PartId id, const FolderSource& fill) {
    FileSystem& files = catalog_.store().folder().files();
    Path folder = folders_->reserve();
    local_ids_[id] = folders_->claim(folder).value();
    files.create_folders(folder);
    fill(id, folder);
    files.sync_folder(folder);
    return folder;
}

std::vector<ChangePtr> Parcel::changes_for(const Table& local, const TableState& state) const {
    std::map<PartName, PartId> by_name;
    if (!shipment_.sources.empty()) {
        state.parts.for_each([&](PartId id, const StoredPartPtr& part) { by_name[part->name] = id; });
    }
    const auto local_id = [&](PartId id) {
        if (local_ids_.contains(id)) {
            return local_ids_.at(id);
        }
        const PartName& name = shipment_.sources.at(id);
        if (!by_name.contains(name)) {
            throw Error(SqlState::serialization_failure, R"(table "{}" has no part "{}")", local.name, name.text());
        }
        return by_name.at(name);
    };
    std::vector<ChangePtr> changes;
    const Table* current = &local;
    for (const ChangePtr& shipped : shipment_.changes) {
        Change change{local.id, shipped->action};
        if (const Table* defined = defined_table(*shipped)) {
            if (!differ_in_definition(*std::exchange(current, defined), *defined)) {
                continue;
            }
            change.action = PutObject{std::make_shared<const Table>(local.id, local.parent, local.name,
                                                                    adopted(local.definition, defined->definition),
                                                                    catalog_.rule_maker())};
        }
        for (PartId* id : source_ids(change)) {
            *id = local_id(*id);
        }
        for (StoredPart* part : new_parts(change)) {
            part->id = local_id(part->id);
        }
        if (auto* errand = std::get_if<Errand>(&change.action)) {
            errand->id = local_id(errand->id);
        }
        changes.push_back(std::make_shared<const Change>(std::move(change)));
    }
    return changes;
}

}  // namespace howdah::cluster
