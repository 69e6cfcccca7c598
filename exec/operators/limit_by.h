// LIMIT BY.
#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "core/ordering.h"
#include "exec/operators/operator.h"

namespace howdah {

struct LimitBySpec {
    std::vector<std::size_t> keys;
    /// Empty for the input's own order.
    std::vector<SortKey> order;
    std::uint64_t offset = 0;
    std::uint64_t count = 0;
    /// If set, only this many rows of the output are needed.
    std::optional<std::uint64_t> limit;
};

/// Sorts the input and, for each value of the keys, skips `offset` rows and gives the next `count`.
/// All threads first drop the rows that have lost within their own morsel, so with few keys little is left to sort.
OperatorPointer make_limit_by(OperatorPointer input, LimitBySpec spec, const QueryContext& context);

}  // namespace howdah
