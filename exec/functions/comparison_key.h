// Types whose equal values can be stored differently: the numerics 1.0 and 1.00, also inside a jsonb, and the intervals
// '1 day' and '24 hours'. Whatever hashes, sorts or matches such values uses their keys.
#pragma once
#include "exec/functions/function.h"

namespace howdah {

/// Whether values of this type, or any inside them, need a key.
bool has_comparison_key(const Type& type);

/// Values whose stored forms are equal and ordered as `values` are. Free for a type that needs no key.
Vector equality_key(const Vector& values);

/// `equality_key` as a function.
FunctionPointer bind_comparison_key(const Type& type);

}  // namespace howdah
