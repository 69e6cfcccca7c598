#pragma once
#include <span>

#include "core/memory.h"
#include "storage/encoding/integer_format.h"

namespace howdah {

/// The least and the greatest of some values, as bit patterns.
template <typename T>
struct ValueBounds {
    T min = 0;
    T max = 0;
};

/// Appends `values` to `out` in the encoding that suits them. T is an unsigned type of up to 64 bits, and `is_signed`
/// says how its bit patterns are ordered. Requires: 0 < size <= max_encoded_integers; `out` has a multiple of 8 bytes.
template <typename T>
ValueBounds<T> encode_integers(std::span<const T> values, bool is_signed, CountedVector<char>& out);

/// Requires: at least one value.
template <typename T>
ValueBounds<T> find_bounds(std::span<const T> values, bool is_signed);

}  // namespace howdah
