#pragma once
#include "core/chunk.h"
#include "storage/state/stored_part.h"

namespace howdah {

/// The partition whose key is in `row` of `keys`. Ids are ClickHouse's for integers, dates, floats and strings.
Partition partition_at(const Chunk& keys, std::size_t row);

}  // namespace howdah
