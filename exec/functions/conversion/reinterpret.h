#pragma once
#include "exec/functions/call_site.h"

namespace howdah {

/// Reads the bytes of the call's first argument, as ClickHouse lays them out, as a value of `to`.
BoundFunction bind_reinterpret(const CallSite& call, const Type& to);

}  // namespace howdah
