#pragma once
#include <cstddef>
#include <span>
#include <vector>

#include "exec/operators/evaluator.h"
#include "exec/operators/scan/range_condition.h"

namespace howdah {

/// One of the conditions that a scan's rows must meet, in each form that the scan can use.
/// Its column ids are positions among the scan's columns.
struct ScanCondition {
    explicit ScanCondition(const ExpressionPointer& condition)
        : expression(condition), columns(columns_of(*condition)), ranges(condition), evaluator({condition}, columns) {}

    ExpressionPointer expression;
    std::vector<ColumnId> columns;
    RangeCondition ranges;
    Evaluator evaluator;  // Over `columns`.
};

}  // namespace howdah
