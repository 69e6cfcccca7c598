#pragma once
#include <cstddef>
#include <cstdint>
#include <vector>

#include "exec/operators/operator.h"

namespace howdah {

/// Rows that lie outside the database, such as those of files.
class ExternalRows {
public:
    virtual ~ExternalRows() = default;

    virtual std::uint64_t estimated_rows() const = 0;
    /// An operator that gives the columns at these ascending positions.
    virtual OperatorPointer read(std::vector<std::size_t> columns, QueryContext& context) const = 0;
};

}  // namespace howdah
