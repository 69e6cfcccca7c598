#pragma once
#include <vector>

#include "exec/operators/operator.h"
#include "exec/planner/plan.h"

namespace howdah {

/// Adds `columns` to rows whose column at `address` is the `row_address` that a scan of `parts` gave them.
/// After a top-N, this reads wide rows for the winners only.
OperatorPointer make_fetch(OperatorPointer input, std::size_t address, std::vector<PartView> parts,
                           std::vector<ScanColumn> columns);

}  // namespace howdah
