#pragma once
#include <algorithm>
#include <cstring>
#include <optional>

#include "core/numeric.h"
#include "storage/encoding/encoded_integers.h"

namespace howdah {

/// The test of `range` for `count` values that are known to lie in `bounds`. If the bounds alone decide, there is no
/// test, and the outcome is applied to `keep`.
template <typename T>
std::optional<EncodedTest<T>> test_within(IntegerRange bounds, IntegerRange range, bool inside, std::size_t count,
                                          std::uint8_t* keep) {
    const IntegerRange common{std::max(range.min, bounds.min), std::min(range.max, bounds.max)};
    const bool all_inside = common.min == bounds.min && common.max == bounds.max;
    if (!common.empty() && !all_inside) {
        return EncodedTest<T>{static_cast<T>(common.min), static_cast<T>(common.max - common.min), inside};
    }
    if (all_inside != inside) {
        std::memset(keep, 0, count);
    }
    return std::nullopt;
}

}  // namespace howdah
