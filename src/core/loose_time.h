// Reads a date and time in whichever common form it has.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/calendar.h"
#include "core/numeric.h"

namespace howdah {

/// A time as a text gave it.
struct ReadTime {
    std::int64_t local = 0;  // Seconds since 1970 on some clock.
    std::int32_t nanoseconds = 0;
    std::optional<std::int32_t> offset;  // Of that clock, in seconds east of UTC, if the text said.

    /// Ticks of 10^-scale seconds since 1970. `zone` applies unless the text had its own.
    Int128 ticks(unsigned scale, const TimeZone& zone) const;
};

/// How `01/02/2024` is read. A number past 12 is the day in either order.
enum class DayOrder : std::uint8_t { day_first, month_first };

/// ISO 8601 with or without separators, RFC 2822, `1 Feb 2024 9:17 pm`, `01/02/24`, and seconds, milliseconds,
/// microseconds or nanoseconds since 1970. A date without a year is the latest such one up to `today`, in days since
/// 1970. If `today` is not given, the text must have a whole date.
std::optional<ReadTime> read_loose_time(std::string_view text, DayOrder order, std::optional<std::int32_t> today);

}  // namespace howdah
