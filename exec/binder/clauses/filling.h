// ORDER BY ... WITH FILL and INTERPOLATE.
#pragma once
#include "exec/binder/expression_binder.h"

namespace howdah::binder {

struct OrderedColumn {
    const ast::OrderItem* item = nullptr;
    ExpressionPointer column;
};

/// What a SELECT has computed by the time that it fills. All are columns of its plan, and equal values share one.
struct FilledColumns {
    std::vector<OrderedColumn> order;
    Expressions results;
    std::span<const std::string> names;
};

FillNode bind_fill(const ast::Select& select, const FilledColumns& columns, ExpressionBinder& binder,
                   const Environment& environment);

}  // namespace howdah::binder
