#pragma once
#include "catalog/system_table.h"

namespace howdah::cluster {

/// `system.staged_inserts`.
SystemTable staged_inserts_table();

}  // namespace howdah::cluster
