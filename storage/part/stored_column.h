#pragma once
#include <memory>

#include "storage/part/column_reader.h"
#include "storage/part/extent.h"
#include "storage/part/part.h"

namespace howdah {

/// What a ColumnWriter wrote, ready to be read. Thread-safe.
class StoredColumn {
public:
    virtual ~StoredColumn() = default;

    /// Throws data_corrupted unless it holds `rows` values in a form that readers may trust.
    virtual void check(std::size_t rows) const = 0;
    /// Its reads may span blocks, as those of an array's elements must.
    virtual std::unique_ptr<ColumnReader> reader() const = 0;
    virtual ColumnSummary summary(std::size_t /*block*/) const { return {}; }
};

/// Reads the column's description from `directory`. `extents` must outlive the result.
std::unique_ptr<const StoredColumn> open_stored_column(const Type& type, const ExtentTable& extents,
                                                       ByteReader& directory);

}  // namespace howdah
