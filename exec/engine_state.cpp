#include "exec/engine_state.h"

#include "exec/advisory_locks.h"
#include "exec/dictionaries/dictionary_cache.h"
#include "exec/engines/aggregating_merge_tree.h"
#include "exec/functions/system_functions.h"
#include "exec/metrics_table.h"

namespace howdah {

Engine::State::State(const Path& folder, FileSystem& files) : catalog(folder, files, make_table_rule) {}

Engine::Engine(const Path& folder, FileSystem& files) : state_(std::make_unique<State>(folder, files)) {
    state_->catalog.system_tables().add(make_activity_table(state_->backends));
    state_->catalog.system_tables().add(make_locks_table(state_->backends));
    state_->catalog.system_tables().add(system_functions_table());
    state_->catalog.system_tables().add(make_dictionaries_table());
    state_->catalog.system_tables().add(make_metrics_table(state_->backends));
    state_->catalog.system_tables().add(make_processes_table(state_->backends));
    state_->catalog.system_tables().add(make_query_log_table(state_->backends.log()));
}
Engine::~Engine() = default;

Catalog& Engine::catalog() {
    return state_->catalog;
}

RolePtr Engine::find_role(std::string_view name) const {
    return state_->catalog.find_role(name);
}

std::vector<RolePtr> Engine::roles() const {
    return state_->catalog.roles();
}

void Engine::set_coordinator(Coordinator* coordinator) {
    state_->coordinator = coordinator;
}

}  // namespace howdah
