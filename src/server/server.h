#pragma once
#include "server/configuration.h"

namespace howdah {

/// Runs a server until SIGINT or SIGTERM. Throws if it cannot start. Requires: the process has no other thread yet.
void run_server(const Configuration& configuration);

}  // namespace howdah
