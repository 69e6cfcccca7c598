#pragma once
#include "cluster/configuration.h"
#include "server/toml_values.h"

namespace howdah {

/// The readers of `[macros]`, `[zookeeper]`, `[cluster]` and `[clusters]`, which fill `configuration`.
std::map<std::string_view, ValueReader> cluster_keys(cluster::Configuration& configuration);

}  // namespace howdah
