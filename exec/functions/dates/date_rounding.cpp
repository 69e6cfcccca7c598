// The start of the minute, day, month or other period that a date or a time lies in.
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/dates/time_units.h"
#include "exec/functions/divider.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

using Day = std::int32_t;
using Seconds = std::int64_t;

constexpr Day first_monday = 4;

struct Period {
    TimeUnit unit;
    std::int64_t count = 1;
    /// A day on which a period of days or weeks starts.
    Day origin = unit.id == IntervalUnit::week ? first_monday : 0;
};

Vector first_days(const Vector& days, const Period& period) {
    if (period.unit.months == 0) {
        const std::int64_t length = period.count * period.unit.seconds / seconds_per_day;
        return map_values<Day, Day>(
            days, [=](Day day) { return floor_divide(day - period.origin, length) * length + period.origin; });
    }
    // As in ClickHouse, runs of years are counted from year 0, and runs of months and quarters from 1900.
    const std::uint32_t origin = period.unit.id == IntervalUnit::year || period.count == 1 ? 0 : 1900 * 12;
    const std::uint32_t length = period.count * period.unit.months;
    return map_values<Day, Day>(days, [=, divider = Divider(length)](Day day) {
        const std::uint32_t month = divider.divide(month_number(civil_from_days(day)) - origin) * length + origin;
        return days_from_civil({static_cast<int>(month / 12), static_cast<int>(month % 12 + 1), 1});
    });
}

/// Int64 instants.
Vector first_instants(const Vector& values, const Period& period, const TimeZone& zone) {
    if (!period.unit.is_part_of_day()) {
        return instants(first_days(local_days(values, zone), period).with_type(TypeId::date32), zone);
    }
    const Seconds length = period.count * period.unit.seconds;
    const bool starts_anew_each_day = period.unit.id == IntervalUnit::hour;
    return map_values<Seconds, Seconds>(instants(values, zone), [&](Seconds instant) {
        const Seconds local = zone.to_local(instant);
        if (starts_anew_each_day && period.count > 1) {
            const Seconds midnight = floor_divide(local, seconds_per_day) * seconds_per_day;
            return zone.from_local(midnight + (local - midnight) / length * length);
        }
        const Seconds counted = starts_anew_each_day || (local - instant) % 900 != 0 ? local : instant;
        return instant - (counted - floor_divide(counted, length) * length);
    });
}

Vector clamp_to(const Vector& numbers, const Type& type) {
    if (type.id() == TypeId::date32 || type.id() == TypeId::date_time64) {
        return numbers;
    }
    const auto clamp = [most = static_cast<Seconds>(range_of(type.physical())->max)](Seconds number) {
        return std::clamp<Seconds>(number, 0, most);
    };
    return convert_numbers(map_values<Seconds, Seconds>(convert_numbers(numbers, Physical::i64), clamp),
                           type.physical());
}

/// Requires: the result has whole days or whole seconds.
BoundFunction bind_start(const Type& given, const Period& period, const Type& result, const TimeZone& zone) {
    const Seconds length = period.count * period.unit.seconds;
    BoundFunction function = {
        .result = result,
        .is_monotonic = period.unit.is_part_of_day() ? zone.is_utc() : keeps_order_of_days(given, zone)};
    if (result.is_date()) {
        function.kernel = on_first([=, &zone](const Vector& values) {
            return clamp_to(first_days(local_days(values, zone), period), result);
        });
    } else if (given.id() == TypeId::date_time && zone.is_utc() && length > 0 && seconds_per_day % length == 0) {
        function.kernel = on_first([length = static_cast<std::uint32_t>(length)](const Vector& values) {
            const Divider divider(length);
            return map_values<std::uint32_t, std::uint32_t>(
                values, [=](std::uint32_t time) { return divider.divide(time) * length; });
        });
    } else {
        function.kernel = on_first(
            [=, &zone](const Vector& values) { return clamp_to(first_instants(values, period, zone), result); });
    }
    return function;
}

/// For a call whose first argument is the date or time.
BoundFunction bind_start_of(const CallSite& call, const Period& period, std::size_t zone_index) {
    const Type& given = call.type(0);
    call.require(call.size() <= zone_index + 1 &&
                 (given.is_date_time() || (given.is_date() && !period.unit.is_part_of_day())));
    const Type result =
        period.unit.id > IntervalUnit::day ? TypeId::date : Type::date_time(call.named_zone(zone_index));
    return bind_start(given, period, result, call.zone(zone_index));
}

BindFunction start_of(IntervalUnit unit, std::int64_t count = 1) {
    return [=](const CallSite& call) { return bind_start_of(call, {time_unit(unit), count}, 1); };
}

BoundFunction bind_start_of_week(const CallSite& call) {
    const bool starts_on_monday = call.size() > 1 && call.constant_integer(1) % 2 == 1;
    return bind_start_of(call, {time_unit(IntervalUnit::week), 1, starts_on_monday ? first_monday : first_monday - 1},
                         2);
}

BoundFunction bind_start_of_interval(const CallSite& call) {
    call.require(call.type(1).id() == TypeId::interval && call.is_constant(1));
    const Value count = call.argument(1).constant->value_at(0);
    if (count.is_null() || count.as_integer() <= 0 || count.as_integer() > 100'000'000) {
        throw Error(SqlState::invalid_parameter_value,
                    "the interval of toStartOfInterval must count from 1 to 100000000");
    }
    return bind_start_of(call, {time_unit(call.type(1).interval_unit()), static_cast<std::int64_t>(count.as_integer())},
                         2);
}

BoundFunction bind_date_trunc(const CallSite& call) {
    const Type& given = call.type(1);
    call.require(call.size() <= 3 && is_date_or_time(given));
    const TimeUnit& unit = unit_argument(call, 0);
    const TimeZone* zone = call.size() > 2 ? call.named_zone(2) : given.zone();
    const bool is_wide = given.id() == TypeId::date32 || given.id() == TypeId::date_time64;
    const Type result = unit.id > IntervalUnit::day ? Type(is_wide ? TypeId::date32 : TypeId::date)
                        : is_wide                   ? Type::date_time64(0, zone)
                                                    : Type::date_time(zone);
    BoundFunction function = bind_start(given, {unit}, result, zone != nullptr ? *zone : *call.settings().time_zone);
    function.kernel = [start = function.kernel](Arguments arguments, std::size_t rows) {
        return start(arguments.subspan(1), rows);
    };
    return given.is_timestamp() ? followed_by_cast(function, given, call.settings()) : function;
}

BoundFunction bind_last_day_of_month(const CallSite& call) {
    call.require(call.size() <= 2 && is_date_or_time(call.type(0)));
    const auto last_day_of = [](Day day) {
        const CivilDate date = civil_from_days(day);
        return day - date.day + days_in_month(date.year, date.month);
    };
    return {.result = TypeId::date, .kernel = on_first([=, zone = &call.zone(1)](const Vector& values) {
                                        return clamp_to(map_values<Day, Day>(local_days(values, *zone), last_day_of),
                                                        TypeId::date);
                                    })};
}

}  // namespace

void register_date_rounding_functions(FunctionRegistry& registry) {
    registry.add({.name = "toStartOfMinute",
                  .takes = "time[, zone]",
                  .summary = "The start of the minute.",
                  .example = {"toStartOfMinute(toDateTime('2024-02-29 21:05:09'))", "2024-02-29 21:05:00"},
                  .bind = start_of(IntervalUnit::minute)});
    registry.add({.name = "toStartOfFiveMinutes",
                  .aliases = {"toStartOfFiveMinute"},
                  .takes = "time[, zone]",
                  .summary = "The start of the five minutes.",
                  .example = {"toStartOfFiveMinutes(toDateTime('2024-02-29 21:05:09'))", "2024-02-29 21:05:00"},
                  .bind = start_of(IntervalUnit::minute, 5)});
    registry.add({.name = "toStartOfTenMinutes",
                  .takes = "time[, zone]",
                  .summary = "The start of the ten minutes.",
                  .example = {"toStartOfTenMinutes(toDateTime('2024-02-29 21:05:09'))", "2024-02-29 21:00:00"},
                  .bind = start_of(IntervalUnit::minute, 10)});
    registry.add({.name = "toStartOfFifteenMinutes",
                  .takes = "time[, zone]",
                  .summary = "The start of the quarter of an hour.",
                  .example = {"toStartOfFifteenMinutes(toDateTime('2024-02-29 21:05:09'))", "2024-02-29 21:00:00"},
                  .bind = start_of(IntervalUnit::minute, 15)});
    registry.add({.name = "toStartOfHour",
                  .takes = "time[, zone]",
                  .summary = "The start of the hour.",
                  .example = {"toStartOfHour(toDateTime('2024-02-29 21:05:09'))", "2024-02-29 21:00:00"},
                  .bind = start_of(IntervalUnit::hour)});
    registry.add({.name = "toStartOfDay",
                  .takes = "date or time[, zone]",
                  .summary = "The start of the day.",
                  .example = {"toStartOfDay(toDateTime('2024-02-29 21:05:09'))", "2024-02-29 00:00:00"},
                  .bind = start_of(IntervalUnit::day)});
    registry.add({.name = "toMonday",
                  .takes = "date or time[, zone]",
                  .summary = "The Monday on or before it.",
                  .example = {"toMonday(toDate('2024-02-29'))", "2024-02-26"},
                  .bind = start_of(IntervalUnit::week)});
    registry.add({.name = "toStartOfWeek",
                  .takes = "date or time[, mode[, zone]]",
                  .summary = "The Sunday on or before it; with an odd mode, the Monday.",
                  .example = {"toStartOfWeek(toDate('2024-02-29'))", "2024-02-25"},
                  .bind = bind_start_of_week});
    registry.add({.name = "toStartOfMonth",
                  .takes = "date or time[, zone]",
                  .summary = "The first day of the month.",
                  .example = {"toStartOfMonth(toDate('2024-02-29'))", "2024-02-01"},
                  .bind = start_of(IntervalUnit::month)});
    registry.add({.name = "toLastDayOfMonth",
                  .aliases = {"last_day"},
                  .takes = "date or time[, zone]",
                  .summary = "The last day of the month.",
                  .example = {"toLastDayOfMonth(toDate('2024-02-01'))", "2024-02-29"},
                  .bind = bind_last_day_of_month});
    registry.add({.name = "toStartOfQuarter",
                  .takes = "date or time[, zone]",
                  .summary = "The first day of the quarter.",
                  .example = {"toStartOfQuarter(toDate('2024-02-29'))", "2024-01-01"},
                  .bind = start_of(IntervalUnit::quarter)});
    registry.add({.name = "toStartOfYear",
                  .takes = "date or time[, zone]",
                  .summary = "The first day of the year.",
                  .example = {"toStartOfYear(toDate('2024-02-29'))", "2024-01-01"},
                  .bind = start_of(IntervalUnit::year)});
    registry.add(
        {.name = "toStartOfInterval",
         .takes = "date or time, interval[, zone]",
         .summary = "The start of a period of that length.",
         .example = {"toStartOfInterval(toDateTime('2024-02-29 21:05:09'), INTERVAL 6 HOUR)", "2024-02-29 18:00:00"},
         .bind = bind_start_of_interval});
    registry.add({.name = "dateTrunc",
                  .aliases = {"date_trunc"},
                  .takes = "unit, date or time[, zone]",
                  .summary = "The start of the unit that is named.",
                  .example = {"dateTrunc('hour', toDateTime('2024-02-29 21:05:09'))", "2024-02-29 21:00:00"},
                  .bind = bind_date_trunc});
}

}  // namespace howdah
