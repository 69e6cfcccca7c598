#pragma once
#include <functional>

#include "server/configuration.h"

namespace howdah {

/// Runs a server until SIGINT or SIGTERM. Throws if it cannot start. Requires: the process has no other thread yet.
/// It reads the configuration at the start, and again at each SIGHUP.
void run_server(const std::function<Configuration()>& read_configuration);

}  // namespace howdah
