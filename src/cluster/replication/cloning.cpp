#include "cluster/replication/cloning.h"

#include <thread>

#include "catalog/catalog.h"
#include "cluster/replication/replica_calls.h"
#include "cluster/replication/transfer.h"
#include "core/bytes.h"
#include "storage/state/store.h"

namespace howdah::cluster {
namespace {

using namespace std::chrono_literals;

/// The ids by which the shipment names the asker's parts. No real one is this high.
constexpr PartId first_foreign_id = PartId{1} << 62;

/// A part of the replica that asks.
struct HeldPart {
    PartId id = 0;
    bool is_sound = true;
};

/// A writer has its own entry only a moment after ZooKeeper.
void await_position(const Replica& replica, std::uint64_t position, const Cancellation& cancellation) {
    for (const Clock::time_point deadline = Clock::now() + 1s; replica.position() < position;) {
        if (Clock::now() > deadline) {
            throw Error(SqlState::object_not_in_prerequisite_state, "it is behind too");
        }
        cancellation.check();
        std::this_thread::sleep_for(5ms);
    }
}

Shipment difference(const TablePtr& table, TableState state, std::map<PartName, HeldPart> held) {
    Shipment shipment{.table = table};
    const auto add = [&](decltype(Change::action) action) {
        shipment.changes.push_back(std::make_shared<const Change>(Change{table->id, std::move(action)}));
    };
    for (const auto& [name, part] : held) {
        shipment.sources[part.id] = name;
    }
    add(PutObject{table});
    for (const StoredPartPtr& part : state.active_parts()) {
        const auto own = held.find(part->name);
        if (own != held.end() && own->second.is_sound) {
            if (!part->deleted.empty()) {
                add(HideRows{own->second.id, part->deleted, part->first_deleted_at});
            }
            held.erase(own);
        } else {
            add(ReplaceParts{.result = *part});
        }
    }
    DropParts surplus;
    std::ranges::transform(held, std::back_inserter(surplus.parts), [](const auto& entry) { return entry.second.id; });
    add(std::move(surplus));
    state.parts = {};
    state.errands = {};
    const std::uint64_t position = state.position;
    add(Advance{position, std::make_shared<const TableState>(std::move(state))});
    return shipment;
}

}  // namespace

bool is_damaged(const StoredPartPtr& part) {
    return !part->in_memory && is_known_damaged(*part->on_disk());
}

std::shared_ptr<Parcel> fetch_clone(Node& node, const Replica& replica, const LiveReplica& source,
                                    std::uint64_t least_position, const Cancellation& cancellation) {
    ByteWriter request;
    request.write_varint(least_position);
    for (const StoredPartPtr& part : node.catalog().store().root()->table(replica.table_id()).active_parts()) {
        request.write_string(part->name.text());
        request.write_fixed(!is_damaged(part));
    }
    Call call = call_replica(node, replica, source, clone_service, cancellation);
    call.send(request.bytes());
    std::shared_ptr<Parcel> parcel = receive_shipment(call.link(), node.catalog(), replica.table_id());
    call.finish();
    return parcel;
}

void serve_clone(Link& link, Catalog& catalog, const Replica& replica, const Cancellation& cancellation) {
    const std::string request = link.receive();
    ByteReader in(request);
    await_position(replica, in.read_varint(), cancellation);
    std::map<PartName, HeldPart> held;
    for (PartId id = first_foreign_id; !in.at_end(); ++id) {
        const PartName name = PartName::parse(in.read_string()).value();
        held[name] = {id, in.read_fixed<bool>()};
    }
    const RootPtr root = catalog.store().root();
    const auto table = std::static_pointer_cast<const Table>(root->definitions.find(replica.table_id()));
    if (!table) {
        throw Error(SqlState::undefined_table, "it has been dropped");
    }
    send_shipment(link, catalog, difference(table, root->table(table->id), std::move(held)));
}

void make_room_for_parts(Store& store, ObjectId table, std::span<const ChangePtr> changes) {
    DataFolder& folder = store.folder();
    for (const ChangePtr& change : changes) {
        const auto* fetched = std::get_if<ReplaceParts>(&change->action);
        if (fetched == nullptr || !fetched->sources.empty()) {
            continue;
        }
        store.root()->table(table).parts.for_each([&](PartId /*id*/, const StoredPartPtr& part) {
            if (part->name == fetched->result.name && !part->in_memory) {
                folder.files().create_folders(part->on_disk()->folder());  // Its damage may be that it is missing.
                part->on_disk()->move_to(folder.temporary(store.new_part_id()));
            }
        });
    }
}

}  // namespace howdah::cluster
