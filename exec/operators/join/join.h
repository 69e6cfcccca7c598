#pragma once
#include <vector>

#include "exec/expression.h"
#include "exec/operators/operator.h"
#include "exec/planner/plan.h"

namespace howdah {

struct JoinSide {
    OperatorPointer rows;
    /// Its columns, as column expressions.
    Expressions columns;
    /// Over those columns. The keys of both sides have the same types, but for Nullable.
    Expressions keys;
};

struct JoinSpec {
    /// The side that streams past the other, and the one that a left join keeps.
    JoinSide probe;
    JoinSide build;
    /// Not `right`: swap the sides instead.
    JoinKind kind = JoinKind::inner;
    JoinStrictness strictness = JoinStrictness::all;
    /// What a pair of rows must meet besides equal keys; or null.
    ExpressionPointer residual;
};

/// A hash join, which gives the probe side's columns and then the build side's.
OperatorPointer make_join(JoinSpec spec, const QueryContext& context);

}  // namespace howdah
