#pragma once
#include <cstdint>
#include <vector>

#include "exec/operators/operator.h"

namespace howdah {

/// Skips `offset` rows and gives the next `count`, in the input's order. It stops the input early.
OperatorPointer make_limit(OperatorPointer input, std::uint64_t offset, std::uint64_t count,
                           const QueryContext& context);

/// The same for each value of the columns at `keys`.
OperatorPointer make_limit_by(OperatorPointer input, std::vector<std::size_t> keys, std::uint64_t offset,
                              std::uint64_t count, const QueryContext& context);

}  // namespace howdah
