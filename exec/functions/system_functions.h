#pragma once
#include "catalog/system_table.h"

namespace howdah {

/// `system.functions`: a row for each scalar function, each of its aliases, and each aggregate function.
SystemTable system_functions_table();

}  // namespace howdah
