// PostgreSQL's interval, whose months and days have no fixed length.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/type.h"

namespace howdah {

inline constexpr std::int64_t microseconds_per_day = 86'400'000'000;

struct Interval {
    std::int32_t months = 0;
    std::int32_t days = 0;
    std::int64_t microseconds = 0;

    /// Throws if it does not fit.
    static Interval of(std::int64_t count, IntervalUnit unit);

    /// The stored form. Its upper half is the length in microseconds, at 30 days a month, so it orders as an integer.
    /// Throws past 292,000 years.
    Int128 pack() const;
    static Interval unpack(Int128 packed);
};

/// `1 year 2 mons 3 days 04:05:06.5`.
std::string interval_text(Interval interval);
/// That, `1.5 hours ago`, `5m` or `P1DT2H`. Nothing if the text is malformed or out of range.
std::optional<Interval> parse_interval(std::string_view text);

}  // namespace howdah
