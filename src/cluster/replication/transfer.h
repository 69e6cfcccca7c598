// How a shipment crosses a link. Its description comes first, and then for each folder:
//
//     sender     the name and manifest of the part that it was made from, if any, and the list of its files
//     receiver   only if there is such a part: whether it has just the same one
//     sender     the files in pieces, but for those that the receiver can link from that part
#pragma once
#include <memory>

#include "cluster/link.h"
#include "cluster/replication/shipment.h"

namespace howdah::cluster {

void send_shipment(Link& link, Catalog& catalog, const Shipment& shipment);
/// `table` is the receiver's. Throws data_corrupted if a part fails its checksums.
std::shared_ptr<Parcel> receive_shipment(Link& link, Catalog& catalog, ObjectId table);

}  // namespace howdah::cluster
