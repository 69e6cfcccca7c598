#pragma once
#include "exec/operators/operator.h"

namespace howdah {

/// The input's rows in order, in chunks of millions if memory allows: for work that costs much for each chunk, whatever
/// its size.
OperatorPointer make_batches(OperatorPointer input);

}  // namespace howdah
