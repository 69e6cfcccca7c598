#pragma once
#include <cstddef>
#include <vector>

#include "core/ordering.h"
#include "exec/aggregates/window.h"
#include "exec/operators/operator.h"

namespace howdah {

/// Columns are given by their positions in the input.
struct WindowSpec {
    struct Call {
        WindowPointer function;
        std::vector<std::size_t> arguments;
        WindowFrame frame;
    };

    std::vector<std::size_t> partition;
    std::vector<SortKey> order;
    std::vector<Call> calls;
};

/// Gives the input's columns and then a column for each call, sorted by partition and order.
OperatorPointer make_window(OperatorPointer input, WindowSpec spec, const QueryContext& context);

}  // namespace howdah
