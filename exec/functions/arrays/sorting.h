#pragma once
#include "exec/functions/arrays/elements.h"

namespace howdah {

/// The positions of the elements of dense arrays, each array in stable order, with NaN and then NULL last.
Positions order_within(const Vector& dense, bool descending);

}  // namespace howdah
