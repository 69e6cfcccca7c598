#pragma once
#include <vector>

#include "exec/functions/call_site.h"

namespace howdah {

/// The types to which a comparison casts its two arguments, which are not tuples. A constant takes the other side's
/// type if it converts exactly. Otherwise both take a type that holds both, and numbers that no type holds together
/// stay as they are.
std::vector<Type> comparison_types(const CallSite& call);

}  // namespace howdah
