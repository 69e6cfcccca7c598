#include "cluster/services.h"

#include "cluster/system_tables.h"

namespace howdah::cluster {

Services::Services(Engine& engine, Configuration configuration, Address listening, bool has_tls)
    : node_(engine, std::move(configuration), std::move(listening), has_tls) {
    add_cluster_tables(node_);
    coordination_.start();
}

Services::~Services() = default;

}  // namespace howdah::cluster
