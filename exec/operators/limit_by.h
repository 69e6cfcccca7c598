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
    /// Whether a key's rows that sort equal to its last one count too.
    bool with_ties = false;
};

/// Drops some of the rows that `make_limit_by` would drop after the last of their key: those that have lost within
/// their own morsel. Rows that sort equal keep their order. Requires: `spec.count > 0`, or the operator is never
/// opened.
OperatorPointer make_contenders(OperatorPointer input, LimitBySpec spec, const QueryContext& context);

/// Sorts the input and, for each value of the keys, skips `offset` rows and gives the next `count`.
/// It sorts only the contenders, which are few if the keys are.
OperatorPointer make_limit_by(OperatorPointer input, LimitBySpec spec, const QueryContext& context);

}  // namespace howdah
