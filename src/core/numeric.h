#pragma once
#include <cstdint>

namespace howdah {

using Int128 = __int128;
using UInt128 = unsigned __int128;

inline constexpr unsigned max_decimal_digits = 38;

/// Requires: exponent <= max_decimal_digits.
Int128 power_of_ten(unsigned exponent);

/// The integers from `min` to `max`, both included. Empty when `min > max`.
struct IntegerRange {
    Int128 min = 0;
    Int128 max = 0;

    bool empty() const { return min > max; }
    bool contains(Int128 value) const { return min <= value && value <= max; }
};

/// Division that rounds down, as calendars need before 1970. Requires: divisor > 0.
constexpr std::int64_t floor_divide(std::int64_t dividend, std::int64_t divisor) {
    return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

/// What `floor_divide` leaves: never negative.
constexpr std::int64_t floor_modulo(std::int64_t dividend, std::int64_t divisor) {
    return dividend % divisor + (dividend % divisor < 0 ? divisor : 0);
}

}  // namespace howdah
