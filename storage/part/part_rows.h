// Reading a part's rows plainly, across blocks.
#pragma once
#include <cstddef>
#include <span>

#include "storage/part/part.h"

namespace howdah {

/// Rows [begin, begin + count) of these columns.
Chunk read_rows(const Part& part, std::span<const std::size_t> columns, std::size_t begin, std::size_t count);

/// Rows [begin, begin + count), which may span blocks. Requires: count > 0.
Vector read_rows(ColumnReader& reader, std::size_t begin, std::size_t count);

/// The rows at these positions in the part, which may span blocks. Requires: positions ascend, and are not none.
Vector read_rows(ColumnReader& reader, Selection positions);

}  // namespace howdah
