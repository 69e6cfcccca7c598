// How a replica that is new, stale or damaged becomes like another. It says which parts it has, and gets one shipment
// that drops those which the other lacks and brings those which it lacks itself.
#pragma once
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "cluster/replication/replica.h"

namespace howdah {
class Store;
}

namespace howdah::cluster {
class Link;

inline constexpr std::string_view clone_service = "clone_replica";

/// Throws unless `source` has reached `least_position`. The shipment ends in an Advance to where it is.
std::shared_ptr<Parcel> fetch_clone(Node& node, const Replica& replica, const LiveReplica& source,
                                    std::uint64_t least_position, const Cancellation& cancellation);
/// The other side, once the replica has been named.
void serve_clone(Link& link, Catalog& catalog, const Replica& replica, const Cancellation& cancellation);

bool is_damaged(const StoredPartPtr& part);
/// Moves aside the folders of parts that `changes` replace with others of the same name.
void make_room_for_parts(Store& store, ObjectId table, std::span<const ChangePtr> changes);

}  // namespace howdah::cluster
