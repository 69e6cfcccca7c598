// Proof that a commit has happened, for whoever must finish or repeat it after a failure.
//
// A receipt is a memo in that commit. One that changes a replicated table is decided in ZooKeeper before it is made
// here, so ZooKeeper gets the ids of its receipts too. A replica that has to catch up on its own write then keeps each
// as a lasting receipt, which takes no slot.
#pragma once
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/state/change.h"

namespace howdah {
class Cancellation;
class Catalog;
class Store;
class Transaction;
}  // namespace howdah

namespace howdah::cluster {

/// The owners of the memos.
inline constexpr ObjectId decision_receipts = 100;
inline constexpr ObjectId spool_receipts = 101;
inline constexpr ObjectId lasting_receipts = 102;
inline constexpr ObjectId abort_receipts = 103;

struct Receipt {
    static Receipt lasting(const std::string& id) { return {lasting_receipts, id, id}; }

    ObjectId owner = no_object;
    /// The memo's key. The next receipt in the slot takes its place, so receipts need no tidying.
    std::string slot;
    /// Unique among all of this server's.
    std::string id;
};

/// The memo holds the id as a string, and then `note`.
void put_receipt(Transaction& transaction, const Receipt& receipt, std::string_view note = {});
/// The change that adds a lasting one. Null if it is there.
ChangePtr add_lasting_receipt(Store& store, const std::string& id);
void drop_lasting_receipt(Catalog& catalog, const std::string& id);

/// The ids of those that `changes` add.
std::vector<std::string> receipts_in(std::span<const ChangePtr> changes);

/// Throws if that cannot be known yet, as while ZooKeeper is unreachable. Requires: its commit is not under way.
bool has_receipt(Catalog& catalog, const Receipt& receipt, const Cancellation& cancellation);

}  // namespace howdah::cluster
