#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "exec/operators/operator.h"

namespace howdah {
struct Bounds;

/// Whether rows may be wanted, given the bounds of their columns by position.
using BoundsTest = std::function<bool(const std::function<Bounds(std::size_t position)>&)>;

/// Rows that no table holds, such as those of files.
class ExternalRows {
public:
    virtual ~ExternalRows() = default;

    virtual std::uint64_t estimated_rows() const = 0;
    /// An operator that gives the columns at these ascending positions.
    virtual OperatorPointer read(std::vector<std::size_t> columns, QueryContext& context) const = 0;
    /// The same, but it may leave out runs of rows that fail the test.
    virtual OperatorPointer read_where(std::vector<std::size_t> columns, const BoundsTest& /*may_be_wanted*/,
                                       QueryContext& context) const {
        return read(std::move(columns), context);
    }
};

}  // namespace howdah
