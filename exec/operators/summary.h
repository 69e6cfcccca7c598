#pragma once
#include <memory>

#include "exec/operators/operator.h"
#include "exec/result_summary.h"

namespace howdah {

/// Passes on `rows`, and fills `summary` at their end. `totals` may be null.
OperatorPointer make_summarized(OperatorPointer rows, OperatorPointer totals, bool finds_extremes,
                                std::shared_ptr<ResultSummary> summary, const QueryContext& context);

}  // namespace howdah
