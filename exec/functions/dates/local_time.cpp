#include "exec/functions/dates/local_time.h"

#include <map>
#include <mutex>
#include <ranges>

#include "exec/functions/conversion/conversion.h"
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

bool is_set_back_past_midnight(const TimeZone& zone) {
    for (std::int64_t end = first_day * seconds_per_day; end <= last_day * seconds_per_day; end += seconds_per_day) {
        const auto has_old_offset = [&, old = zone.offset_at(end - seconds_per_day)](std::int64_t instant) {
            return zone.offset_at(instant) == old;
        };
        if (!has_old_offset(end)) {
            const std::int64_t change =
                *std::ranges::partition_point(std::views::iota(end - seconds_per_day, end + 1), has_old_offset);
            if (floor_divide(zone.to_local(change), seconds_per_day) <
                floor_divide(zone.to_local(change - 1), seconds_per_day)) {
                return true;
            }
        }
    }
    return false;
}

}  // namespace

bool keeps_order_of_days(const Type& type, const TimeZone& zone) {
    if (type.is_date() || zone.is_utc()) {
        return true;
    }
    static std::mutex mutex;
    static std::map<const TimeZone*, bool> verdicts;
    const std::scoped_lock lock(mutex);
    if (!verdicts.contains(&zone)) {
        verdicts[&zone] = !is_set_back_past_midnight(zone);
    }
    return verdicts[&zone];
}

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

std::int64_t add_months(std::int64_t day, std::int64_t months) {
    const CivilDate date =
        civil_from_days(static_cast<std::int32_t>(std::clamp<std::int64_t>(day, first_day - 1, last_day + 1)));
    const auto month = static_cast<int>(std::clamp<std::int64_t>(month_number(date) + months, 0, 9999 * 12));
    return days_from_civil({month / 12, month % 12 + 1, std::min(date.day, days_in_month(month / 12, month % 12 + 1))});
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
