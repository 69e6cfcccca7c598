#pragma once
#include <limits>

#include "exec/expression.h"

namespace howdah {

/// Ids for the columns that the planner adds. They count down, away from the binder's.
class ColumnIds {
public:
    ColumnId next() { return next_--; }

private:
    ColumnId next_ = std::numeric_limits<ColumnId>::max();
};

}  // namespace howdah
