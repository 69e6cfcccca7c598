#pragma once
#include <memory>

#include "storage/part/stored_column.h"

namespace howdah {

/// Opens what `make_string_writer` wrote. Reads give dictionary vectors, which share one Dictionary for each segment,
/// but flat ones for nearly unique strings and for a few rows of a segment that is not in memory.
std::unique_ptr<const StoredColumn> open_string_column(const Type& type, const ExtentTable& extents,
                                                       ByteReader& directory);

}  // namespace howdah
