#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "exec/operators/operator.h"
#include "exec/operators/top_bound.h"
#include "exec/planner/plan.h"

namespace howdah {

struct ScanSpec {
    std::shared_ptr<const TableSource> table;
    std::vector<PartView> parts;
    /// The first `outputs` are given. The others are there for the conditions, whose ids they share.
    std::vector<ScanColumn> columns;
    std::size_t outputs = 0;
    Expressions conditions;
    bool final = false;
    /// If set, rows that it rules out by the stored column `columns[bound_column]` may be left out, and the most
    /// promising blocks come first.
    std::shared_ptr<const TopBound> bound;
    std::size_t bound_column = 0;
};

struct PlannedScan {
    OperatorPointer rows;
    /// How many rows the indexes could not rule out.
    std::uint64_t candidate_rows = 0;
};

/// Reads a table's rows that meet the conditions, oldest part first.
PlannedScan make_scan(ScanSpec spec, QueryContext& context);

}  // namespace howdah
