// Dates and times as a zone's calendar and clocks show them. Each function takes flat or constant values of any of the
// four types, and a date stands for its midnight.
#pragma once
#include <array>
#include <cstdint>
#include <string_view>

#include "core/calendar.h"
#include "core/vector.h"

namespace howdah {

/// The days that Date32 and DateTime64 span: 1900-01-01 to 2299-12-31.
inline constexpr std::int32_t first_day = -25'567;
inline constexpr std::int32_t last_day = 120'529;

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

/// Monday is 0. 1970 began on a Thursday.
constexpr std::int32_t weekday_of(std::int32_t day) {
    return (day % 7 + 10) % 7;
}

/// Months since the start of year 0.
inline std::int32_t month_number(const CivilDate& date) {
    return date.year * 12 + date.month - 1;
}

/// A day that the new month does not have becomes its last. Results far out of range stay out of range.
std::int64_t add_months(std::int64_t day, std::int64_t months);

int day_of_year(std::int32_t day);
/// ISO 8601's weeks begin on Monday and belong to the year of their Thursday.
int iso_year(std::int32_t day);
int iso_week(std::int32_t day);

/// Int32 days since 1970.
Vector local_days(const Vector& values, const TimeZone& zone);
/// UInt32 seconds since midnight.
Vector seconds_of_day(const Vector& values, const TimeZone& zone);
/// Int64 seconds since 1970 on the zone's clocks.
Vector local_seconds(const Vector& values, const TimeZone& zone);
/// Int64 seconds since 1970 in UTC, rounded down.
Vector instants(const Vector& values, const TimeZone& zone);

/// Whether later values of the type never show an earlier date. Clocks that are set back past midnight break that.
bool keeps_order_of_days(const Type& type, const TimeZone& zone);

}  // namespace howdah
