// Reads dates and times.
#pragma once
#include <cstdint>
#include <string_view>

#include "core/calendar.h"
#include "core/nested_text.h"

namespace howdah {

/// `2024-02-29`, `2024/2/29` or `20240229`, as days since 1970. A time or a zone after it is checked and dropped.
TextVerdict parse_date(std::string_view text, std::int32_t& days);

/// A date with an optional time, fraction and zone, or seconds since 1970, as ticks of 10^-scale seconds.
/// `zone` applies unless the text has its own; with none, the text's own is dropped. So are digits past the scale.
TextVerdict parse_instant(std::string_view text, unsigned scale, const TimeZone* zone, std::int64_t& ticks);

/// `21:05` or `21:05:09.5`, as microseconds since midnight.
TextVerdict parse_time_of_day(std::string_view text, std::int64_t& microseconds);

/// Microseconds, rounded to the `time_precision` of `type`.
std::int64_t rounded_to_precision(std::int64_t microseconds, const Type& type);

}  // namespace howdah
