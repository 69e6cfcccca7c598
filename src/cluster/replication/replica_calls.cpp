#include "cluster/replication/replica_calls.h"

#include "cluster/replication/transfer.h"
#include "core/bytes.h"

namespace howdah::cluster {

Call call_replica(Node& node, const Replica& replica, const LiveReplica& peer, std::string_view service,
                  const Cancellation& cancellation) {
    ByteWriter name;
    name.write_string(replica.replication().path);
    name.write_string(peer.name);
    Call call = node.call(peer.address, service, &cancellation);
    call.send(name.bytes());
    return call;
}

Replication receive_replica_name(Link& link) {
    const std::string name = link.receive();
    ByteReader in(name);
    return {std::string(in.read_string()), std::string(in.read_string())};
}

Delivery::Delivery(Node& node, const Replica& replica, const LiveReplica& peer, const std::string& write,
                   const Shipment* shipment, const Cancellation& cancellation)
    : call_(call_replica(node, replica, peer, write_service, cancellation)) {
    call_.send(shipment != nullptr ? write : "");
    if (shipment != nullptr) {
        send_shipment(call_.link(), node.catalog(), *shipment);
    }
}

void Delivery::await_outcome() {
    call_.receive();
    call_.finish();
}

void serve_write(Link& link, Catalog& catalog, ZooKeeper& zookeeper, Replica& replica,
                 const Cancellation& cancellation) {
    const std::string write = link.receive();
    try {
        if (!write.empty()) {
            replica.stage(write, receive_shipment(link, catalog, replica.table_id()));
        }
    } catch (const Error& error) {
        if (error.state() == SqlState::data_corrupted) {
            replica.suspect_damage();  // It may lie in a file that was linked from a part of its own.
        }
        throw;
    }
    link.send("staged");
    // If the writer goes away now, the write stays staged, since it may have been committed.
    if (!link.receive().empty()) {
        if (const SessionPointer session = zookeeper.session(); !replica.is_up_to_date(*session)) {
            replica.catch_up(*session, Reach::definition, cancellation);
        }
    }
    replica.unstage(write);
    link.send("done");
}

}  // namespace howdah::cluster
