#pragma once
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/ordering.h"
#include "exec/operators/operator.h"
#include "exec/operators/top_bound.h"

namespace howdah {

struct SortSpec {
    std::vector<SortKey> keys;
    std::string description;  // Of the keys.
};

/// All the input's rows in order. Equal rows keep the input's order.
OperatorPointer make_sort(OperatorPointer input, SortSpec spec, const QueryContext& context);

/// Of the first `offset + count` rows in order, the last `count`. It tightens `bound` as it learns.
/// Requires: count > 0.
OperatorPointer make_top(OperatorPointer input, SortSpec spec, std::uint64_t offset, std::uint64_t count,
                         std::shared_ptr<TopBound> bound, const QueryContext& context);

}  // namespace howdah
