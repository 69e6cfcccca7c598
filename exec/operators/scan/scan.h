#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "exec/operators/key_filter.h"
#include "exec/operators/operator.h"
#include "exec/operators/top_bound.h"
#include "exec/planner/plan.h"

namespace howdah {

/// Rows that `keys` rules out by the stored column `columns[column]` may be left out.
struct ScanFilter {
    std::size_t column = 0;
    std::shared_ptr<const KeyFilter> keys;
};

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
    std::vector<ScanFilter> filters;
    /// Whether to read only a few short runs of rows, spread evenly. Requires: not `final`.
    bool is_sample = false;
};

struct PlannedScan {
    OperatorPointer rows;
    /// How many rows the indexes could not rule out.
    std::uint64_t candidate_rows = 0;
    /// How many of those it reads.
    std::uint64_t rows_to_read = 0;
};

/// Reads a table's rows that meet the conditions, oldest part first.
PlannedScan make_scan(ScanSpec spec, QueryContext& context);

/// Null unless `step` is a scan.
const TableSource* scanned_table(const Operator& step);

}  // namespace howdah
