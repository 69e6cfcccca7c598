#pragma once
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "cluster/configuration.h"
#include "cluster/dialer.h"

namespace howdah {
class Catalog;
class Engine;
class Socket;
struct Table;
}  // namespace howdah

namespace howdah::cluster {

using ClusterPointer = std::shared_ptr<const Cluster>;

/// This server as a member of its clusters: what it knows of them, what it offers to other nodes, and its way to them.
/// Thread-safe, once the server takes connections.
class Node {
public:
    /// Holds one conversation. What it throws reaches the caller, and ends the connection.
    /// `cancellation` is set when the caller goes away or the server stops.
    using Service = std::function<void(Link& link, Cancellation& cancellation)>;

    /// `listening` is the Postgres port.
    Node(Engine& engine, Configuration configuration, Address listening, bool has_tls);

    Engine& engine() const { return engine_; }
    Catalog& catalog() const;

    std::shared_ptr<const Configuration> configuration() const;
    /// Takes the clusters of `changed`, for the statements that begin afterwards. The rest needs a restart.
    void replace_clusters(const Configuration& changed);
    /// `name` may hold macros. Throws undefined_object.
    ClusterPointer cluster(std::string_view name) const;
    /// `extra` are macros besides the configured ones, which they hide.
    std::string expand_macros(std::string_view text, Macros extra = {}) const;

    bool is_self(const Address& address) const;
    /// This node as the clusters name it, or else where it listens.
    Address address() const;

    Dialer& dialer() { return dialer_; }
    Call call(const Address& address, std::string_view service, const Cancellation* cancellation) {
        return dialer_.call(address, service, cancellation);
    }

    /// Requires: the server takes no connections yet.
    void offer(std::string name, Service service);
    /// Serves a connection from another node to its end, on this thread.
    void serve(Socket& socket) const;

    /// False while the table is a replica that has missed acknowledged writes. Set it before the server starts.
    std::function<bool(const Table&)> is_current = [](const Table& /*table*/) { return true; };

private:
    Engine& engine_;
    const Address listening_;
    Dialer dialer_;
    std::map<std::string, Service, std::less<>> services_;
    mutable std::mutex mutex_;
    std::shared_ptr<const Configuration> configuration_;  // Guarded by mutex_.
    mutable std::map<std::string, bool> is_self_;         // Spares each statement the name server. Guarded by mutex_.
};

}  // namespace howdah::cluster
