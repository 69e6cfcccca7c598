#pragma once
#include <cstdint>
#include <vector>

#include "exec/operators/operator.h"

namespace howdah {

/// Skips `offset` rows and gives the next `count`, in the input's order. It stops the input early.
OperatorPointer make_limit(OperatorPointer input, std::uint64_t offset, std::uint64_t count,
                           const QueryContext& context);

}  // namespace howdah
