#pragma once
#include <span>
#include <string_view>

#include "core/memory.h"
#include "storage/part/part_layout.h"

namespace howdah {

/// Requires: LZ4 or ZSTD, and under 2 GB.
CountedVector<char> compress(std::string_view bytes, Compression compression);
/// Requires: `packed` is intact, and `out` has just the size that it had before.
void decompress(std::string_view packed, Compression::Method method, std::span<char> out);

}  // namespace howdah
