#pragma once
#include "exec/functions/call_site.h"

namespace howdah {

/// For a function that needs its string argument `index`, such as a format or a zone, to be a constant, where it is
/// not: binds the function anew for each distinct value, and casts what it gives to `result`.
BoundFunction bind_for_each_string(const CallSite& call, std::size_t index, const Type& result);

}  // namespace howdah
