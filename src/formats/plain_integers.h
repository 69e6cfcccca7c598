#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/vector.h"

namespace howdah {

/// Numbers are read from their ends, in whole words, which may reach this far before the text.
inline constexpr std::size_t leading_bytes = 24;

/// One column's fields, as they lie in a text that follows `leading_bytes` readable bytes.
struct RawFields {
    const char* text = nullptr;
    /// Field i is the bytes from `starts[i * stride]` up to the separator before `starts[i * stride + 1]`.
    const std::uint32_t* starts = nullptr;
    std::size_t stride = 0;
    std::size_t count = 0;
};

/// The short way for most columns of numbers: their values if `type` is an integer type, and every field is digits,
/// perhaps after a minus, that fit it. Otherwise nothing, and `from_text` must read them or say what is wrong.
std::optional<Vector> read_plain_integers(const RawFields& fields, const Type& type);

}  // namespace howdah
