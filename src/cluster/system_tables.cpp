#include "cluster/system_tables.h"

#include "catalog/catalog.h"
#include "cluster/node.h"

namespace howdah::cluster {
namespace {

struct ReplicaRow {
    std::string cluster;
    std::size_t shard = 0;
    std::uint32_t weight = 0;
    std::size_t replica = 0;
    Address address;
};

std::vector<ReplicaRow> replicas_of(const Configuration& configuration) {
    std::vector<ReplicaRow> rows;
    for (const auto& [name, cluster] : configuration.clusters) {
        for (std::size_t number = 1; number <= cluster.shards.size(); ++number) {
            const Shard& shard = cluster.shards[number - 1];
            for (std::size_t replica = 1; replica <= shard.replicas.size(); ++replica) {
                rows.push_back({name, number, shard.weight, replica, shard.replicas[replica - 1]});
            }
        }
    }
    return rows;
}

SystemTable clusters_table(const Node& node) {
    using Row = const ReplicaRow&;
    const auto host = [](Row row) { return Value::string(row.address.host); };
    return make_system_table<ReplicaRow>(
        "clusters", "Each replica of each shard of the configured clusters.",
        [&node](Transaction& /*transaction*/) { return replicas_of(*node.configuration()); },
        {{"cluster", TypeId::string, "The cluster's name.", [](Row row) { return Value::string(row.cluster); }},
         {"shard_num", TypeId::uint32, "The shard's number, from 1.",
          [](Row row) { return Value::integer(row.shard); }},
         {"shard_weight", TypeId::uint32, "The shard's share of the rows.",
          [](Row row) { return Value::integer(row.weight); }},
         {"replica_num", TypeId::uint32, "The replica's number within its shard, from 1.",
          [](Row row) { return Value::integer(row.replica); }},
         {"host_name", TypeId::string, "The host, as it is configured.", host},
         {"host_address", TypeId::string, "The same.", host},
         {"port", TypeId::uint16, "The node's Postgres port.",
          [](Row row) { return Value::integer(row.address.port); }},
         {"is_local", TypeId::uint8, "Whether it is this node.",
          [&node](Row row) { return Value::integer(node.is_self(row.address) ? 1 : 0); }}});
}

SystemTable macros_table(const Node& node) {
    using Macro = std::pair<std::string, std::string>;
    const auto rows = [&node](Transaction& /*transaction*/) {
        const std::shared_ptr<const Configuration> configuration = node.configuration();
        return std::vector<Macro>(configuration->macros.begin(), configuration->macros.end());
    };
    return make_system_table<Macro>(
        "macros", "What names in braces stand for on this node.", rows,
        {{"macro", TypeId::string, "The name.", [](const Macro& macro) { return Value::string(macro.first); }},
         {"substitution", TypeId::string, "What it stands for.",
          [](const Macro& macro) { return Value::string(macro.second); }}});
}

}  // namespace

void add_cluster_tables(const Node& node) {
    node.catalog().system_tables().add(clusters_table(node));
    node.catalog().system_tables().add(macros_table(node));
}

}  // namespace howdah::cluster
