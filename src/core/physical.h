// The way from a run-time Physical to a C++ type: `visit_scalar(physical, []<typename T>() { ... })`.
#pragma once
#include <cstdint>
#include <string_view>

#include "core/error.h"
#include "core/numeric.h"
#include "core/type.h"

namespace howdah {

/// Requires: an integer of up to 64 bits.
template <typename Visitor>
decltype(auto) visit_integer(Physical physical, Visitor&& visitor) {
    switch (physical) {
        case Physical::u8: return visitor.template operator()<std::uint8_t>();
        case Physical::u16: return visitor.template operator()<std::uint16_t>();
        case Physical::u32: return visitor.template operator()<std::uint32_t>();
        case Physical::u64: return visitor.template operator()<std::uint64_t>();
        case Physical::i8: return visitor.template operator()<std::int8_t>();
        case Physical::i16: return visitor.template operator()<std::int16_t>();
        case Physical::i32: return visitor.template operator()<std::int32_t>();
        default: HOWDAH_ASSERT(physical == Physical::i64); return visitor.template operator()<std::int64_t>();
    }
}

/// Requires: an integer of any width, or a float.
template <typename Visitor>
decltype(auto) visit_number(Physical physical, Visitor&& visitor) {
    switch (physical) {
        case Physical::u128: return visitor.template operator()<UInt128>();
        case Physical::i128: return visitor.template operator()<Int128>();
        case Physical::f32: return visitor.template operator()<float>();
        case Physical::f64: return visitor.template operator()<double>();
        default: return visit_integer(physical, visitor);
    }
}

/// Requires: a number or a string.
template <typename Visitor>
decltype(auto) visit_scalar(Physical physical, Visitor&& visitor) {
    if (physical == Physical::string) {
        return visitor.template operator()<std::string_view>();
    }
    return visit_number(physical, visitor);
}

/// For code that only moves values: visits the unsigned integer of that many bytes.
template <typename Visitor>
decltype(auto) visit_width(std::size_t bytes, Visitor&& visitor) {
    switch (bytes) {
        case 1: return visitor.template operator()<std::uint8_t>();
        case 2: return visitor.template operator()<std::uint16_t>();
        case 4: return visitor.template operator()<std::uint32_t>();
        case 8: return visitor.template operator()<std::uint64_t>();
        default: HOWDAH_ASSERT(bytes == 16); return visitor.template operator()<UInt128>();
    }
}

}  // namespace howdah
