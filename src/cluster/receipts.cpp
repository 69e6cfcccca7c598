#include "cluster/receipts.h"

#include <algorithm>

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "cluster/replication/replicas.h"
#include "core/bytes.h"
#include "storage/state/store.h"

namespace howdah::cluster {
namespace {

std::string memo_value(std::string_view id, std::string_view note) {
    ByteWriter out;
    out.write_string(id);
    out.write_raw(note);
    return out.finish();
}

std::string id_in(const Object& memo) {
    return std::string(ByteReader(static_cast<const Memo&>(memo).value).read_string());
}

bool has_memo(Store& store, const Receipt& receipt) {
    const ObjectPtr memo = store.root()->definitions.find(memo_namespace, Memo::name_of(receipt.owner, receipt.slot));
    return memo && id_in(*memo) == receipt.id;
}

bool is_in_zookeeper(Catalog& catalog, const std::string& id, const Cancellation& cancellation) {
    return std::ranges::any_of(catalog.store().root()->definitions.all(), [&](const ObjectPtr& object) {
        const ReplicaPointer replica = object->is_replicated() ? replicas_of(catalog)->find(object->id) : nullptr;
        return replica && std::ranges::count(replica->last_receipts(cancellation), id) > 0;
    });
}

}  // namespace

void put_receipt(Transaction& transaction, const Receipt& receipt, std::string_view note) {
    transaction.put_memo(receipt.owner, receipt.slot, memo_value(receipt.id, note));
}

ChangePtr add_lasting_receipt(Store& store, const std::string& id) {
    if (has_memo(store, Receipt::lasting(id))) {
        return nullptr;
    }
    const auto memo = std::make_shared<const Memo>(store.new_object_id(), lasting_receipts, id, memo_value(id, ""));
    return std::make_shared<const Change>(Change{memo->id, PutObject{memo}});
}

void drop_lasting_receipt(Catalog& catalog, const std::string& id) {
    const Cancellation none;
    Transaction transaction(catalog, none);
    transaction.drop_memo(lasting_receipts, id);
    transaction.commit();
}

std::vector<std::string> receipts_in(std::span<const ChangePtr> changes) {
    std::vector<std::string> ids;
    for (const ChangePtr& change : changes) {
        const auto* put = std::get_if<PutObject>(&change->action);
        const bool is_memo = put != nullptr && put->object->parent == memo_namespace;
        const ObjectId owner = is_memo ? put->object->depends_on.front() : no_object;
        if (owner == decision_receipts || owner == spool_receipts || owner == lasting_receipts) {
            ids.push_back(id_in(*put->object));
        }
    }
    return ids;
}

bool has_receipt(Catalog& catalog, const Receipt& receipt, const Cancellation& cancellation) {
    // A replica's next write replaces the ids in ZooKeeper. By then they are lasting ones, so those are read last.
    return has_memo(catalog.store(), receipt) || is_in_zookeeper(catalog, receipt.id, cancellation) ||
           has_memo(catalog.store(), Receipt::lasting(receipt.id));
}

}  // namespace howdah::cluster
