#pragma once
#include <cstddef>
#include <string_view>

#include "core/memory.h"

namespace howdah {

/// The values of a block that nothing vouches for. Throws data_corrupted unless it has `count` of them, and
/// EncodedIntegers may trust it. Requires: the bytes are aligned to 8, and followed by padding.
template <typename T>
CountedVector<T> decode_checked(std::string_view bytes, std::size_t count);

}  // namespace howdah
