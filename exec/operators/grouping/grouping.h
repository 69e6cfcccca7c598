#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "exec/aggregates/aggregate.h"
#include "exec/operators/operator.h"
#include "exec/operators/top_bound.h"

namespace howdah {

struct GroupingInput {
    Type type;
    /// Bounds on the column's values other than NULLs, where statistics give them. They are sure, but may be loose.
    std::optional<IntegerRange> range;
};

struct GroupingCall {
    AggregatePointer function;
    std::vector<std::size_t> arguments;  // Positions in the input.
};

/// Where the operator changes its ways. Tests lower them to reach every way with few rows.
struct GroupingThresholds {
    /// A thread whose table holds this many groups scatters its further rows into partitions.
    std::size_t groups_per_thread = 1 << 16;
    /// A thread that has scattered this many bytes reduces them to groups.
    std::size_t scattered_bytes = 256 << 20;
    /// Roughly the rows or groups behind one morsel of output.
    std::size_t morsel_rows = 1 << 14;
};

struct GroupingSpec {
    /// The input's columns, each of which may come in any layout. The first `keys` of them are the keys.
    std::vector<GroupingInput> columns;
    std::size_t keys = 0;
    std::vector<GroupingCall> calls;

    /// A guess, from above, at the number of input rows.
    std::uint64_t estimated_rows = 0;
    /// If set, a top-N takes the output, and groups that it rules out by column `bound_column` may be left out.
    std::shared_ptr<const TopBound> bound;
    std::size_t bound_column = 0;
    /// If set, any this many groups will do, as long as each is complete.
    std::optional<std::uint64_t> limit;
    /// If true, the query has sorted the input, and calls such as `any` and `anyLast` see its rows in that order.
    bool is_input_sorted = false;

    GroupingThresholds thresholds;
};

/// GROUP BY and DISTINCT. Gives the keys and then the calls' results, in no particular order.
/// Without keys it gives exactly one row. NULL is a key like any other.
OperatorPointer make_grouping(OperatorPointer input, GroupingSpec spec, const QueryContext& context);

}  // namespace howdah
