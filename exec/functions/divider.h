#pragma once
#include <bit>
#include <cstdint>

#include "core/numeric.h"

namespace howdah {

/// Divides many numbers by one divisor, with a multiplication and shifts (Granlund and Montgomery, 1994).
/// T is `std::uint32_t`, for which the loop vectorises, or `std::uint64_t`.
template <typename T>
class Divider {
public:
    /// Requires: divisor > 0.
    explicit Divider(T divisor) {
        const int length = std::bit_width(static_cast<T>(divisor - 1));
        multiplier_ = static_cast<T>((((Wide{1} << length) - divisor) << bits) / divisor + 1);
        first_shift_ = length > 0 ? 1 : 0;
        second_shift_ = length - first_shift_;
    }

    T divide(T dividend) const {
        const auto high = static_cast<T>(Wide{multiplier_} * dividend >> bits);
        return (high + ((dividend - high) >> first_shift_)) >> second_shift_;
    }

private:
    using Wide = std::conditional_t<sizeof(T) == 4, std::uint64_t, UInt128>;
    static constexpr int bits = 8 * sizeof(T);

    T multiplier_;
    int first_shift_;
    int second_shift_;
};

}  // namespace howdah
