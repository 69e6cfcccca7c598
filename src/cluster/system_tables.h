#pragma once

namespace howdah::cluster {
class Node;

/// Adds system.clusters and system.macros to the node's catalog.
void add_cluster_tables(const Node& node);

}  // namespace howdah::cluster
