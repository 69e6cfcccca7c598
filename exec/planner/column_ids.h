#pragma once
#include <limits>

#include "exec/expression.h"

namespace howdah {

/// Ids for the columns that the planner adds. They count down, away from the binder's, and each step has its own range.
class ColumnIds {
public:
    static constexpr ColumnId for_operators = std::numeric_limits<ColumnId>::max();
    static constexpr ColumnId for_decorrelation = for_operators / 4 * 3;

    explicit ColumnIds(ColumnId first) : next_(first) {}
    ColumnId next() { return next_--; }

private:
    ColumnId next_;
};

}  // namespace howdah
