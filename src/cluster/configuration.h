// What a node is told about its cluster.
#pragma once
#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace howdah::cluster {

/// A node is known by its Postgres port. The host is an IP address or a name.
struct Address {
    /// Reads `host:port` or `[::1]:port`. Throws config_file_error.
    static Address parse(std::string_view text);
    std::string text() const;

    std::string host;
    std::uint16_t port = 0;

    bool operator==(const Address&) const = default;
};

struct Shard {
    /// How many of the sharding key's remainders it owns. With 0 it is read but gets no rows.
    std::uint32_t weight = 1;
    std::vector<Address> replicas;
};

/// Has at least one shard, and each shard has at least one replica.
struct Cluster {
    std::string name;
    std::vector<Shard> shards;

    std::uint64_t total_weight() const;
};

using Macros = std::map<std::string, std::string, std::less<>>;

struct Configuration {
    Macros macros;
    /// Each is `host:port`. Empty for no ZooKeeper.
    std::vector<std::string> zookeeper_hosts;
    /// What nodes prove to each other. If it is empty, there are no clusters, and no node is let in.
    std::string secret;
    std::map<std::string, Cluster, std::less<>> clusters;
};

/// Replaces each `{name}` in `text`. Throws undefined_object for one that `macros` lacks.
std::string expand_macros(std::string_view text, const Macros& macros);

}  // namespace howdah::cluster
