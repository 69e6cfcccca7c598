#pragma once
#include <bit>
#include <span>

#include "core/vector.h"

namespace howdah {

/// The bits that the largest magnitude among flat or constant integers needs. One quick pass that lets a kernel drop
/// its checks for overflow, or use narrower arithmetic.
template <typename T>
int magnitude_bits(const Vector& values) {
    std::make_unsigned_t<T> bits = 0;
    for (const T value : std::span(values.values<T>(), values.is_constant() ? 1 : values.size())) {
        bits |= value < 0 ? ~value : value;
    }
    const auto high = static_cast<std::uint64_t>(UInt128{bits} >> 64);
    return static_cast<int>(high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<std::uint64_t>(bits)));
}

// Adding this to a whole number leaves it in the lowest bits of the double. Unlike the processor's own conversions of
// 64-bit integers, that vectorises.
inline constexpr double integer_carrier = 0x1.8p52;
inline constexpr int small_integer_bits = 50;

/// Requires: a magnitude of at most `small_integer_bits`.
constexpr double small_to_double(std::int64_t integer) {
    return std::bit_cast<double>(integer + std::bit_cast<std::int64_t>(integer_carrier)) - integer_carrier;
}

/// Requires: a whole number of at most `small_integer_bits`.
constexpr std::int64_t small_to_integer(double whole) {
    return std::bit_cast<std::int64_t>(whole + integer_carrier) - std::bit_cast<std::int64_t>(integer_carrier);
}

}  // namespace howdah
