#include "exec/planner/remote_table.h"

namespace howdah {

std::shared_ptr<const RemoteTable> find_remote_table(const Plan& plan) {
    if (const auto* scan = std::get_if<ScanNode>(&plan.node)) {
        return scan->table->remote;
    }
    for (const Plan& input : plan.inputs) {
        if (auto remote = find_remote_table(input)) {
            return remote;
        }
    }
    return nullptr;
}

}  // namespace howdah
