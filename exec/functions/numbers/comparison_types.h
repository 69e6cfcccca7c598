#pragma once
#include <optional>
#include <vector>

#include "exec/functions/call_site.h"

namespace howdah {

/// The types to which a comparison casts its two arguments, which are not tuples. A constant takes the other side's
/// type if it converts exactly. Otherwise both take a type that holds both, and numbers that no type holds together
/// stay as they are.
std::vector<Type> comparison_types(const CallSite& call);

/// If a time in nanoseconds stands beside the text of one that it cannot reach, such as '9999-12-31': negative if the
/// first argument is the earlier, else positive.
std::optional<int> order_beside_distant_date(const CallSite& call);

}  // namespace howdah
