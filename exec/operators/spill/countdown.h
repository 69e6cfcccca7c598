#pragma once
#include "exec/operators/operator.h"

namespace howdah {

/// Adds a UInt64 column that falls from row to row and stays above 0, so that a sort can later restore their order.
/// It is one morsel.
OperatorPointer make_countdown(OperatorPointer input, const QueryContext& context);

}  // namespace howdah
