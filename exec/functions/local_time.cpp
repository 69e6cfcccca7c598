#include "exec/functions/local_time.h"

#include "exec/functions/conversion.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

constexpr std::uint32_t day_length = seconds_per_day;

/// For these, 32-bit arithmetic is enough, and it vectorises.
bool is_plain_utc(const Vector& values, const TimeZone& zone) {
    return values.type().id() == TypeId::date_time && zone.is_utc();
}

std::int32_t thursday_of_week(std::int32_t day) {
    return day - weekday_of(day) + 3;
}

}  // namespace

IntegerRange range_of_time(const Type& type) {
    if (type.id() == TypeId::date32) {
        return {first_day, last_day};
    }
    if (type.id() != TypeId::date_time64) {
        return *range_of(type.physical());
    }
    const Int128 ticks_per_day = Int128{seconds_per_day} * ticks_per_second(type);
    return {first_day * ticks_per_day, std::min<Int128>((last_day + 1) * ticks_per_day - 1, INT64_MAX - 1)};
}

int day_of_year(std::int32_t day) {
    return day - days_from_civil({.year = civil_from_days(day).year}) + 1;
}
int iso_year(std::int32_t day) {
    return civil_from_days(thursday_of_week(day)).year;
}
int iso_week(std::int32_t day) {
    return (day_of_year(thursday_of_week(day)) + 6) / 7;
}

Vector local_days(const Vector& values, const TimeZone& zone) {
    if (values.type().is_date()) {
        return convert_numbers(values, Physical::i32);
    }
    if (is_plain_utc(values, zone)) {
        return map_values<std::int32_t, std::uint32_t>(values, [](std::uint32_t time) { return time / day_length; });
    }
    return map_values<std::int32_t, std::int64_t>(local_seconds(values, zone), [](std::int64_t time) {
        return std::clamp<std::int64_t>(floor_divide(time, seconds_per_day), first_day - 1, last_day + 1);
    });
}

Vector seconds_of_day(const Vector& values, const TimeZone& zone) {
    if (is_plain_utc(values, zone)) {
        return map_values<std::uint32_t, std::uint32_t>(values, [](std::uint32_t time) { return time % day_length; });
    }
    return map_values<std::uint32_t, std::int64_t>(local_seconds(values, zone), [](std::int64_t time) {
        return (time % seconds_per_day + seconds_per_day) % seconds_per_day;
    });
}

Vector local_seconds(const Vector& values, const TimeZone& zone) {
    if (values.type().is_date()) {
        return map_values<std::int64_t, std::int32_t>(local_days(values, zone),
                                                      [](std::int32_t day) { return day * seconds_per_day; });
    }
    Vector utc = instants(values, zone);
    if (zone.is_utc()) {
        return utc;
    }
    return map_values<std::int64_t, std::int64_t>(utc, [&](std::int64_t instant) { return zone.to_local(instant); });
}

Vector instants(const Vector& values, const TimeZone& zone) {
    if (values.type().is_date()) {
        return map_values<std::int64_t, std::int64_t>(local_seconds(values, zone),
                                                      [&](std::int64_t local) { return zone.from_local(local); });
    }
    if (values.type().id() == TypeId::date_time) {
        return convert_numbers(values, Physical::i64);
    }
    // The clamp only keeps later arithmetic from overflowing, whatever lies under a NULL.
    return map_values<std::int64_t, std::int64_t>(values, [ticks = ticks_per_second(values.type())](std::int64_t time) {
        return std::clamp(floor_divide(time, ticks), -(std::int64_t{1} << 40), std::int64_t{1} << 40);
    });
}

}  // namespace howdah
