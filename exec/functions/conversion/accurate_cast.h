// Conversions that tell a value that does not fit from one that does.
#pragma once
#include "exec/functions/call_site.h"

namespace howdah {

/// Converts the call's first argument, which may be Nullable. A value that does not fit, NULL in a type without it
/// included, fails, gives NULL, or gives the default: the argument after the first `fixed`, or else the type's zero.
BoundFunction bind_accurate_cast(const CallSite& call, const Type& to, OnBadText on_bad, std::size_t fixed);

/// What the lenient conversions give for bad text, as one row. Date32's is its first day.
Vector zero_of(const Type& type);

}  // namespace howdah
