// Dates and times as a zone's calendar and clocks show them. Each function takes flat or constant values of any of the
// four types, and a date stands for its midnight.
#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/calendar.h"
#include "core/vector.h"

namespace howdah {

/// The days that Date32 spans: 1900-01-01 to 2299-12-31.
inline constexpr std::int32_t first_day = -25'567;
inline constexpr std::int32_t last_day = 120'529;
/// The days that DateTime64 spans, if its ticks fit: the years 0 to 9999.
inline constexpr std::int32_t earliest_day = days_from_civil({0, 1, 1});
inline constexpr std::int32_t latest_day = days_from_civil({9999, 12, 31});

inline constexpr std::array<std::string_view, 12> month_names = {"January",   "February", "March",    "April",
                                                                 "May",       "June",     "July",     "August",
                                                                 "September", "October",  "November", "December"};
inline constexpr std::array<std::string_view, 7> day_names = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                              "Friday", "Saturday", "Sunday"};

inline bool is_date_or_time(const Type& type) {
    return type.is_date() || type.is_date_time();
}

/// Of ClickHouse's kind or of PostgreSQL's.
inline bool is_interval(const Type& type) {
    return type.id() == TypeId::interval || type.id() == TypeId::postgres_interval;
}

/// 1 for every type but DateTime64.
inline std::int64_t ticks_per_second(const Type& type) {
    return static_cast<std::int64_t>(power_of_ten(type.scale()));
}

/// The stored numbers that a date or time type admits.
IntegerRange range_of_time(const Type& type);

/// The same type, but for the zone. Dates have none.
Type in_zone(const Type& type, const TimeZone* zone);

/// Ticks of 10^-scale seconds since 1970, now.
std::int64_t current_ticks(unsigned scale);

/// Monday is 0. 1970 began on a Thursday.
constexpr std::int32_t weekday_of(std::int32_t day) {
    return static_cast<std::int32_t>((day + 7U * 1'000'000 + 3) % 7);
}

/// Months since the start of year 0.
inline std::int32_t month_number(const CivilDate& date) {
    return date.year * 12 + date.month - 1;
}

/// As `days_in_month`, without a call or a branch.
constexpr int month_length(std::uint32_t year, std::uint32_t month) {
    const std::uint32_t leap_mask = year % 25 == 0 ? 15 : 3;
    return static_cast<int>(month == 2 ? 28 + ((year & leap_mask) == 0 ? 1 : 0) : 30 + ((month + month / 8) & 1));
}

/// A day that the new month does not have becomes its last. Results stop at the years 0 and 9999.
std::int64_t add_months(std::int64_t day, std::int64_t months);
/// The same on Int32 vectors.
Vector add_months(const Vector& days, const Vector& months);

constexpr int day_of_year(std::int32_t day) {
    return static_cast<int>(day + 1U - days_from_civil({.year = civil_from_days(day).year}));
}
/// ISO 8601's weeks begin on Monday and belong to the year of their Thursday.
constexpr std::int32_t thursday_of_week(std::int32_t day) {
    return static_cast<std::int32_t>(day + 3U - weekday_of(day));
}
constexpr int iso_year(std::int32_t day) {
    return civil_from_days(thursday_of_week(day)).year;
}
constexpr int iso_week(std::int32_t day) {
    return (day_of_year(thursday_of_week(day)) + 6) / 7;
}

/// Int32 days since 1970.
Vector local_days(const Vector& values, const TimeZone& zone);
/// UInt32 seconds since midnight.
Vector seconds_of_day(const Vector& values, const TimeZone& zone);
/// UInt32 ticks of 10^-scale seconds since the second began.
Vector fractions(const Vector& values, unsigned scale);
/// Int32 seconds east of UTC.
Vector zone_offsets(const Vector& values, const TimeZone& zone);
/// Int64 seconds since 1970 on the zone's clocks.
Vector local_seconds(const Vector& values, const TimeZone& zone);
/// Int64 seconds since 1970 in UTC, rounded down.
Vector instants(const Vector& values, const TimeZone& zone);

/// The same as UInt32 if they all fit, and else as Int64.
Vector narrowest_instants(const Vector& values, const TimeZone& zone);
/// The UInt32 instants at which Int32 days begin, where a table has them all.
std::optional<Vector> near_midnights(const Vector& days, const TimeZone& zone);
/// Whether all offsets that the zone has in the range of DateTime are known to be multiples of `seconds`.
bool offsets_divide_by(const TimeZone& zone, std::int64_t seconds);

/// The Int64 instants at which the zone's clocks show these Int64 seconds.
Vector instants_of_local(const Vector& local, const TimeZone& zone);
/// Int64 ticks at another scale, rounded down. What overflows becomes the greatest or the least integer.
Vector rescale_ticks(const Vector& ticks, unsigned from_scale, unsigned to_scale);
/// Integers as the nearest that a date or time type admits, in its representation.
Vector clamp_to(const Vector& numbers, const Type& type);

/// Whether later values of the type never show an earlier date. Clocks that are set back past midnight break that.
bool keeps_order_of_days(const Type& type, const TimeZone& zone);

}  // namespace howdah
