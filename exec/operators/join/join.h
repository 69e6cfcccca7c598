#pragma once
#include <memory>
#include <optional>
#include <vector>

#include "exec/expression.h"
#include "exec/operators/join/nearest_rows.h"
#include "exec/operators/key_filter.h"
#include "exec/operators/operator.h"
#include "exec/operators/spill/gauge.h"
#include "exec/planner/plan.h"

namespace howdah {

struct JoinSide {
    OperatorPointer rows;
    /// Its columns, as column expressions.
    Expressions columns;
    /// Over those columns. The keys of both sides have the same types, but for Nullable.
    Expressions keys;
    /// For ASOF: its side of the inequality, of the same type as the other's. Never NULL on the held side.
    ExpressionPointer position;
    /// Whether its rows that have no match are given too, with defaults for the other side.
    bool is_kept = false;
};

struct JoinSpec {
    /// The side that streams past the other. Strictness is about the matches of its rows.
    JoinSide probe;
    JoinSide held;
    JoinStrictness strictness = JoinStrictness::all;
    /// What a pair of rows must meet besides equal keys; or null.
    ExpressionPointer residual;
    Inequality inequality;
    /// For each key, a filter to fill with the held side's values before the probe side starts; or null.
    std::vector<std::shared_ptr<KeyFilter>> filters;
    /// The columns to give: some of the probe side's, then some of the held side's.
    Expressions results;
    /// Set if the rows must come in the probe side's order even if it spills: an unused id, with which to number them.
    std::optional<ColumnId> order_column;
    /// Set for a partition of a join that has spilled.
    std::optional<SpillGauge> gauge;
};

/// A hash join. Its rows come in the order of the probe side, unless it spills without an `order_column`.
OperatorPointer make_join(JoinSpec spec, const QueryContext& context);

}  // namespace howdah
