#pragma once
#include "exec/functions/call_site.h"

namespace howdah {
class FunctionRegistry;

/// `state + state` merges them.
BoundFunction bind_state_sum(const CallSite& call);
/// `state * n`, or `n * state`, merges a state with itself that often.
BoundFunction bind_state_multiple(const CallSite& call);

/// The functions of the states of groupBitmap.
void register_bitmap_functions(FunctionRegistry& registry);

}  // namespace howdah
