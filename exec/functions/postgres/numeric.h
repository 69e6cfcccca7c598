#pragma once
#include <optional>

#include "exec/functions/call_site.h"

namespace howdah {

/// The function of two exact numbers that is written `+`, `-`, `*`, `/` or `%`, computed as numerics.
BoundFunction bind_numeric_operator(const CallSite& call, char symbol);

/// `round`, `floor`, `ceil`, `trunc`, `abs` or `negate` of an exact number, computed as a numeric.
BoundFunction bind_numeric_function(const CallSite& call, std::string_view name);

bool has_numeric(const CallSite& call);

}  // namespace howdah
