#pragma once
#include <optional>
#include <span>
#include <vector>

#include "exec/planner/plan.h"
#include "exec/rows/row_table.h"

namespace howdah {

/// A Postgres-style table as one statement sees it.
class RowSource {
public:
    RowSource(const TablePtr& table, const Snapshot& snapshot, FileSystem& files);

    const RowTablePtr& table() const { return table_; }
    const TableRows& rows() const { return rows_; }

    /// Finds rows through an index, if `conditions` give each of its elements one value or a few, and few rows have
    /// those. The caller still applies the conditions, whose column ids `columns` explain.
    std::optional<FoundRowList> look_up(const Expressions& conditions, std::span<const ScanColumn> columns) const;
    /// The rows with just this value in a column, if it has an index and they are few.
    /// Requires: the value has the column's type, which needs no comparison key.
    std::optional<FoundRowList> find_equal(std::size_t column, const Vector& value) const;

private:
    RowTablePtr table_;
    TableRows rows_;
};

/// What a scan needs to read, if an index can tell: one small part in place of the table's. It has only the columns
/// that are `wanted` or in the conditions; with null, all that the scan lists.
std::optional<std::vector<PartView>> parts_by_key(const ScanNode& scan, const ColumnSet* wanted = nullptr);

}  // namespace howdah
