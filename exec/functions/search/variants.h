// The forms of a search that ignore case or count code points.
#pragma once
#include "exec/functions/registry.h"

namespace howdah {

/// `bind`, with its first two arguments, which are strings or arrays of them, put through `fold`.
BindFunction ignoring_case(BindFunction bind, Vector (*fold)(const Vector&));

/// Adds `entry`, and its forms `CaseInsensitive`, `UTF8` and `CaseInsensitiveUTF8`. The last two use `bind_utf8`, if
/// there is one. The example has only the arguments, and must hold for all four.
void add_search_variants(FunctionRegistry& registry, const FunctionEntry& entry, const BindFunction& bind_utf8 = {});

}  // namespace howdah
