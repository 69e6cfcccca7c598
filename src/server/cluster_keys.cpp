#include "server/cluster_keys.h"

#include <algorithm>

#include "core/error.h"

namespace howdah {
namespace {

using Node = const toml::node&;

constexpr std::int64_t max_weight = 10'000;
constexpr std::size_t min_secret_bytes = 8;

std::vector<cluster::Address> addresses_of(Node list) {
    std::vector<cluster::Address> addresses;
    for (Node element : list_of(list)) {
        cluster::Address address = cluster::Address::parse(text_of(element));
        if (std::ranges::count(addresses, address) > 0) {
            throw Error(SqlState::config_file_error, "{} is listed twice", address.text());
        }
        addresses.push_back(std::move(address));
    }
    return addresses;
}

cluster::Shard shard_of(Node table) {
    cluster::Shard shard;
    read_keys(table, {{"weight", [&](Node value) { shard.weight = integer_of(value, 0, max_weight); }},
                      {"replicas", [&](Node value) { shard.replicas = addresses_of(value); }}});
    if (shard.replicas.empty()) {
        throw Error(SqlState::config_file_error, "the shard at line {} lacks the key \"replicas\"",
                    table.source().begin.line);
    }
    return shard;
}

cluster::Cluster cluster_of(std::string_view name, Node table) {
    cluster::Cluster made{.name = std::string(name)};
    const auto read_shards = [&](Node list) {
        std::ranges::transform(list_of(list), std::back_inserter(made.shards), shard_of);
    };
    read_keys(table, {{"shards", read_shards}});
    if (made.total_weight() == 0) {
        throw Error(SqlState::config_file_error, "a cluster needs a shard whose weight is above 0");
    }
    return made;
}

std::string secret_of(Node value) {
    std::string secret = text_of(value);
    if (secret.size() < min_secret_bytes) {
        throw Error(SqlState::config_file_error, "the secret must have at least {} characters", min_secret_bytes)
            .with_hint("Make one with: openssl rand -hex 16");
    }
    return secret;
}

}  // namespace

std::map<std::string_view, ValueReader> cluster_keys(cluster::Configuration& configuration) {
    const auto read_macro = [&](std::string_view name, Node value) {
        configuration.macros.emplace(name, text_of(value));
    };
    const auto read_hosts = [&](Node list) {
        std::ranges::transform(addresses_of(list), std::back_inserter(configuration.zookeeper_hosts),
                               &cluster::Address::text);
    };
    const auto read_secret = [&](Node value) { configuration.secret = secret_of(value); };
    const auto read_cluster = [&](std::string_view name, Node table) {
        configuration.clusters.emplace(name, cluster_of(name, table));
    };
    return {
        {"macros", [=](Node table) { for_each_key(table, read_macro); }},
        {"zookeeper", [=](Node table) { read_keys(table, {{"hosts", read_hosts}}); }},
        {"cluster", [=](Node table) { read_keys(table, {{"secret", read_secret}}); }},
        {"clusters", [=](Node table) { for_each_key(table, read_cluster); }},
    };
}

}  // namespace howdah
