// The start or the end of the minute, day, month or other period that a date or a time lies in.
#include "core/setting_list.h"
#include "exec/functions/array_writer.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/date_arithmetic.h"
#include "exec/functions/dates/families.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/dates/zone_table.h"
#include "exec/functions/divider.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

using Day = std::int32_t;
using Seconds = std::int64_t;
using enum IntervalUnit;

constexpr Day first_monday = 4;

struct Period {
    TimeUnit unit;
    std::int64_t count = 1;
    /// A day on which a period of days or weeks starts.
    Day origin = unit.id == week ? first_monday : 0;
};

Vector first_days(const Vector& days, const Period& period) {
    if (period.unit.months == 0) {
        const std::uint32_t length = period.count * period.unit.seconds / seconds_per_day;
        const std::uint32_t origin = period.origin + floor_divide(earliest_day - 7, length) * length;
        const auto first = [=, divider = Divider(length)](Day date) {
            return divider.divide(date - origin) * length + origin;
        };
        return length == 1 ? days : map_values<Day, Day>(days, first);
    }
    if (period.unit.months * period.count == 1) {
        return map_values<Day, Day>(days, [](Day date) { return date + 1U - civil_from_days(date).day; });
    }
    // As in ClickHouse, runs of years are counted from year 0, and runs of months and quarters from 1900.
    const std::uint32_t length = period.count * period.unit.months;
    const std::uint32_t origin = (period.unit.id == year ? 0 : 1900 * 12 % length) - length;
    return map_values<Day, Day>(days, [=, divider = Divider(length)](Day date) {
        const auto first =
            static_cast<std::int32_t>(divider.divide(month_number(civil_from_days(date)) - origin) * length + origin);
        const std::uint32_t number = std::max(first, 0);
        return days_from_civil({static_cast<int>(number / 12), static_cast<int>(number % 12 + 1), 1});
    });
}

/// Whether the periods start afresh each midnight, and none is cut short by a change of the clocks.
bool divides_local_time(const Period& period, const TimeZone& zone) {
    const Seconds length = period.count * period.unit.seconds;
    return period.unit.is_part_of_day() && ((zone.is_utc()            ? seconds_per_day
                                             : period.unit.id == hour ? 3600
                                                                      : 900) %
                                                length ==
                                            0);
}

/// Int64 instants. Requires: whole seconds.
Vector first_instants(const Vector& values, const Period& period, const TimeZone& zone) {
    if (!period.unit.is_part_of_day()) {
        return instants(first_days(local_days(values, zone), period).with_type(TypeId::date32), zone);
    }
    const Seconds length = period.count * period.unit.seconds;
    if (divides_local_time(period, zone)) {
        const auto elapsed = [length = static_cast<std::uint32_t>(length), divider = Divider<std::uint32_t>(length)](
                                 std::uint32_t time) { return time - divider.divide(time) * length; };
        return map_pairs<Seconds, Seconds>(instants(values, zone),
                                           map_values<Seconds, std::uint32_t>(seconds_of_day(values, zone), elapsed),
                                           std::minus());
    }
    const Vector local = local_seconds(values, zone);
    if (period.unit.id == hour) {
        const auto start = [length, &zone](Seconds time) {
            return start_instant(zone, time - floor_modulo(time, seconds_per_day) % length);
        };
        return map_values<Seconds, Seconds>(local, start);
    }
    return map_pairs<Seconds, Seconds>(instants(values, zone), local, [length](Seconds instant, Seconds shown) {
        return instant - floor_modulo((shown - instant) % 900 != 0 ? shown : instant, length);
    });
}

/// Periods of seconds or less on a DateTime64, which no zone affects.
Vector first_ticks(const Vector& values, const Period& period, unsigned scale) {
    const Vector units = rescale_ticks(values, values.type().scale(), period.unit.scale);
    const auto first = [count = period.count](std::int64_t time) {
        return static_cast<std::uint64_t>(time) - floor_modulo(time, count);
    };
    return rescale_ticks(period.count == 1 ? units : map_values<Seconds, Seconds>(units, first), period.unit.scale,
                         scale);
}

/// Whether, in the range of DateTime, the periods start at the multiples of their length since 1970 began in UTC.
bool ignores_zone(const Period& period, const TimeZone& zone) {
    const Seconds length = period.count * period.unit.seconds;
    if (length == 0 || length > UINT32_MAX) {
        return false;
    }
    return period.unit.id < hour ? offsets_divide_by(zone, 900)
                                 : seconds_per_day % length == 0 && offsets_divide_by(zone, length);
}

Vector days_as(const Vector& days, const Type& result) {
    return result.id() == TypeId::date32 ? days : clamp_to(days, result);
}

Vector starts(const Vector& values, const Period& period, const Type& result, const TimeZone& zone) {
    if (result.is_date()) {
        return days_as(first_days(local_days(values, zone), period), result);
    }
    if (values.type().id() == TypeId::date_time64 && period.unit.id <= second) {
        return clamp_to(first_ticks(values, period, result.scale()), result);
    }
    if (result.id() == TypeId::date_time && ignores_zone(period, zone)) {
        if (const Vector times = narrowest_instants(values, zone); times.type().physical() == Physical::u32) {
            const auto length = static_cast<std::uint32_t>(period.count * period.unit.seconds);
            return map_values<std::uint32_t, std::uint32_t>(
                times,
                [length, divider = Divider(length)](std::uint32_t time) { return divider.divide(time) * length; });
        }
    } else if (result.id() == TypeId::date_time && period.unit.id == day) {
        if (std::optional<Vector> near = near_midnights(first_days(local_days(values, zone), period), zone)) {
            return *near;
        }
    }
    return clamp_to(rescale_ticks(first_instants(values, period, zone), 0, result.scale()), result);
}

/// `result` is a date, or a time in the zone in which periods are counted.
BoundFunction bind_start(const CallSite& call, std::size_t index, const Period& period, const Type& result,
                         const TimeZone& zone) {
    const Type& given = call.type(index);
    call.require(period.unit.is_fraction()
                     ? given.id() == TypeId::date_time64
                     : given.is_date_time() || (given.is_date() && !period.unit.is_part_of_day()));
    return {.result = result,
            .kernel = [=, &zone](Arguments arguments,
                                 std::size_t /*rows*/) { return starts(arguments[index], period, result, zone); },
            .is_monotonic = period.unit.is_part_of_day()
                                ? zone.is_utc() || (given.id() == TypeId::date_time && ignores_zone(period, zone))
                                : keeps_order_of_days(given, zone)};
}

bool is_wide(const Type& type) {
    return type.id() == TypeId::date32 || type.id() == TypeId::date_time64;
}

bool gives_wide_result(const CallSite& call) {
    return is_wide(call.type(0)) && is_switched_on(call.settings(), "enable_extended_results_for_datetime_functions");
}

Type start_type(const TimeUnit& unit, bool wide, const TimeZone* zone, unsigned scale) {
    if (unit.id > day) {
        return wide ? TypeId::date32 : TypeId::date;
    }
    return wide || unit.is_fraction() ? Type::date_time64(std::max(scale, unit.scale), zone) : Type::date_time(zone);
}

/// The call's last argument may be a zone, unless the zone could change nothing.
void check_zone(const CallSite& call, std::size_t index, bool gives_date) {
    call.require(is_date_or_time(call.type(0)) && call.size() <= index + 1);
    call.require(call.size() <= index ||
                 (!call.constant_string(index).empty() && !(gives_date && call.type(0).is_date())));
}

BoundFunction bind_start_of(const CallSite& call, const Period& period, std::size_t zone_index) {
    check_zone(call, zone_index, period.unit.id > day);
    const Type& given = call.type(0);
    call.require(period.unit.id != second || given.id() == TypeId::date_time64);
    const Type result = start_type(period.unit, gives_wide_result(call) || period.unit.id == second,
                                   call.named_zone(zone_index), given.is_date() ? 3 : given.scale());
    return bind_start(call, 0, period, result, call.zone(zone_index));
}

Period week_in_mode(const CallSite& call) {
    return {time_unit(week), 1, mode_argument(call) % 2 == 1 ? first_monday : first_monday - 1};
}

/// A day that `operation` finds from the day of the call's first argument.
template <typename Operation>
BoundFunction bind_day(const CallSite& call, std::size_t zone_index, Operation operation) {
    check_zone(call, zone_index, true);
    const Type result = gives_wide_result(call) ? TypeId::date32 : TypeId::date;
    const TimeZone& zone = call.zone(zone_index);
    return {.result = result,
            .kernel = on_first([=, &zone](const Vector& values) {
                return days_as(map_values<Day, Day>(local_days(values, zone), operation), result);
            }),
            .is_monotonic = keeps_order_of_days(call.type(0), zone)};
}

BoundFunction bind_last_day_of_month(const CallSite& call) {
    return bind_day(call, 1, [](Day date) {
        const CivilDate civil = civil_from_days(date);
        return static_cast<std::uint32_t>(date) - civil.day + month_length(civil.year, civil.month);
    });
}

BoundFunction bind_last_day_of_week(const CallSite& call) {
    return bind_day(call, 2, [shift = mode_argument(call) % 2 == 1 ? 0U : 1U](Day date) {
        return date + 6U - (weekday_of(date) + shift) % 7;
    });
}

BoundFunction bind_start_of_iso_year(const CallSite& call) {
    return bind_day(call, 1, [](Day date) {
        const Day in_first_week = days_from_civil({iso_year(date), 1, 4});
        return static_cast<std::uint32_t>(in_first_week) - weekday_of(in_first_week);
    });
}

/// Periods that start at the constant third argument.
BoundFunction bind_start_from_origin(const CallSite& call, const Period& period) {
    const Type& given = call.type(0);
    call.require(call.size() <= 4 && call.type(2).id() == given.id() && call.is_constant(2));
    call.require(period.unit.is_fraction() ? given.id() == TypeId::date_time64
                                           : given.is_date_time() || !period.unit.is_part_of_day());
    const Type result = period.unit.is_fraction() ? Type::date_time64(period.unit.scale, call.named_zone(3))
                                                  : in_zone(given, call.named_zone(3));
    const Vector base =
        cast_vector(call.argument(2).constant->without_nulls(), result, CastMode::convert, call.settings());
    const InnerCall precedes("less", {{given}, {call.type(2)}}, call.settings());
    const auto start = [=, zone = &call.zone(3)](Arguments arguments, std::size_t rows) {
        const Vector origin = arguments[2].with_type(arguments[2].type().bare());
        const Vector is_early = precedes({arguments[0], origin}).flatten();
        if (std::count(is_early.values<std::uint8_t>(), is_early.values<std::uint8_t>() + rows, 1) > 0) {
            throw Error(SqlState::invalid_parameter_value, "the origin of toStartOfInterval is later than the time");
        }
        const Vector counts =
            map_values<std::int64_t, std::int64_t>(whole_units(origin, *zone, arguments[0], *zone, period.unit),
                                                   [run = period.count](auto count) { return count / run * run; });
        return move_times(base.repeat(0, rows), counts, period.unit, *zone);
    };
    return {.result = result, .kernel = start, .may_throw = true};
}

BoundFunction bind_start_of_interval(const CallSite& call) {
    call.require(call.type(1).id() == TypeId::interval && call.is_constant(1));
    const Value count = call.argument(1).constant->value_at(0);
    const TimeUnit& unit = time_unit(call.type(1).interval_unit());
    const std::int64_t most = unit.is_fraction() ? INT64_MAX : 100'000'000;
    if (count.is_null() || count.as_integer() <= 0 || count.as_integer() > most) {
        throw Error(SqlState::invalid_parameter_value, "the interval of toStartOfInterval must count from 1 to {}",
                    most);
    }
    const Period period = {unit, static_cast<std::int64_t>(count.as_integer())};
    if (call.size() > 2 && is_date_or_time(call.type(2))) {
        return bind_start_from_origin(call, period);
    }
    check_zone(call, 2, unit.id > day);
    return bind_start(call, 0, period, start_type(unit, gives_wide_result(call), call.named_zone(2), 0), call.zone(2));
}

BoundFunction bind_date_trunc(const CallSite& call) {
    const Type& given = call.type(1);
    call.require(call.size() <= 3);
    const TimeUnit& unit = unit_argument(call, 0);
    const TimeZone* zone = call.size() > 2 ? call.named_zone(2) : given.zone();
    const bool wide = is_wide(given) && !is_switched_on(call.settings(), "function_date_trunc_return_type_behavior");
    const BoundFunction function = bind_start(call, 1, {unit}, start_type(unit, wide, zone, 0),
                                              zone != nullptr ? *zone : *call.settings().time_zone);
    return given.is_timestamp() ? followed_by_cast(function, given, call.settings()) : function;
}

/// Takes Int64 ticks: times, durations and lengths of slots.
Vector time_slots(Arguments arguments, std::size_t rows, const Type& element) {
    const Rows<Seconds> times(arguments[0]);
    const Rows<Seconds> durations(arguments[1]);
    const Rows<Seconds> lengths(arguments[2]);
    CountedVector<Seconds> slots;
    SliceWriter arrays;
    for (std::size_t row = 0; row < rows; ++row) {
        if (lengths[row] <= 0 || durations[row] < 0) {
            throw Error(SqlState::invalid_parameter_value,
                        "timeSlots needs a positive size, and a duration of 0 or more");
        }
        const Seconds elapsed = floor_modulo(times[row], lengths[row]);
        const Int128 count = (Int128{elapsed} + durations[row]) / lengths[row] + 1;
        check_element_count(slots.size() + count);
        for (std::uint64_t i = 0; i < count; ++i) {
            slots.push_back(static_cast<Seconds>(times[row] + (i * lengths[row] - elapsed)));
        }
        arrays.end_row(slots.size());
    }
    const Vector ticks = generate<Seconds>(slots.size(), [&](std::size_t i) { return slots[i]; });
    return arrays.finish(clamp_to(ticks, element).with_type(element));
}

BoundFunction bind_time_slots(const CallSite& call) {
    const Type& given = call.type(0);
    call.require(call.size() <= 3 && given.is_date_time() && call.type(1).is_number() &&
                 call.type(call.size() - 1).is_number());
    const unsigned scale = std::max({given.scale(), call.type(1).scale(), call.type(call.size() - 1).scale()});
    const Type element = given.id() == TypeId::date_time && scale == 0 ? given : Type::date_time64(scale, given.zone());
    std::vector<Type> parameters(call.size(), Type::decimal(18, scale));
    parameters[0] = Type::date_time64(scale);
    const Vector half_hour = Vector::constant(TypeId::int64, Value::integer(1800 * power_of_ten(scale)), 1);
    const auto slots = [=](Arguments arguments, std::size_t rows) {
        return time_slots(std::array{arguments[0], arguments[1], arguments.size() > 2 ? arguments[2] : half_hour}, rows,
                          element);
    };
    return {.result = Type::array(element), .parameters = parameters, .kernel = slots, .may_throw = true};
}

BoundFunction bind_time_with_fixed_date(const CallSite& call) {
    check_zone(call, 1, false);
    call.require(call.type(0).is_date_time());
    const auto on_fixed_date = [zone = &call.zone(1)](const Vector& values) {
        const auto next_day = [](std::uint32_t time) { return time + seconds_per_day; };
        return convert_numbers(
            instants_of_local(map_values<Seconds, std::uint32_t>(seconds_of_day(values, *zone), next_day), *zone),
            Physical::u32);
    };
    return {.result = Type::date_time(call.named_zone(1)), .kernel = on_first(on_fixed_date)};
}

struct Start {
    std::string_view name;
    std::string_view period;
    std::string_view of_sample;
    IntervalUnit unit;
    std::int64_t count = 1;
};

constexpr auto fixed_starts = std::to_array<Start>({
    {"toStartOfNanosecond", "nanosecond", "2024-02-29 21:17:09.123456789", nanosecond},
    {"toStartOfMicrosecond", "microsecond", "2024-02-29 21:17:09.123456000", microsecond},
    {"toStartOfMillisecond", "millisecond", "2024-02-29 21:17:09.123000000", millisecond},
    {"toStartOfSecond", "second", "2024-02-29 21:17:09.000000000", second},
    {"toStartOfMinute", "minute", "2024-02-29 21:17:00", minute},
    {"toStartOfFiveMinutes", "five minutes", "2024-02-29 21:15:00", minute, 5},
    {"toStartOfTenMinutes", "ten minutes", "2024-02-29 21:10:00", minute, 10},
    {"toStartOfFifteenMinutes", "quarter of an hour", "2024-02-29 21:15:00", minute, 15},
    {"timeSlot", "half hour", "2024-02-29 21:00:00", minute, 30},
    {"toStartOfHour", "hour", "2024-02-29 21:00:00", hour},
    {"toStartOfDay", "day", "2024-02-29 00:00:00", day},
    {"toMonday", "week that begins on Monday", "2024-02-26", week},
    {"toStartOfMonth", "month", "2024-02-01", month},
    {"toStartOfQuarter", "quarter", "2024-01-01", quarter},
    {"toStartOfYear", "year", "2024-01-01", year},
});

[[gnu::cold]] void add_start(FunctionRegistry& registry, const Start& start) {
    const Period period = {time_unit(start.unit), start.count};
    registry.add(
        {.name = std::string(start.name),
         .aliases = start.count == 5 ? std::vector<std::string>{"toStartOfFiveMinute"} : std::vector<std::string>(),
         .takes = start.unit <= second ? "DateTime64[, zone]"
                  : start.unit < day   ? "time[, zone]"
                                       : "date, or time[, zone]",
         .summary = fmt::format("The start of the {}.", start.period),
         .example = {on_sample_time(start.name), std::string(start.of_sample)},
         .bind = [period](const CallSite& call) { return bind_start_of(call, period, 1); }});
}

}  // namespace

void register_date_rounding_functions(FunctionRegistry& registry) {
    for (const Start& start : fixed_starts) {
        add_start(registry, start);
    }
    registry.add({.name = "toStartOfWeek",
                  .takes = "date[, mode], or time[, mode[, zone]]",
                  .summary = "The Sunday on or before it; with an odd mode, the Monday.",
                  .example = {"toStartOfWeek(toDate('2024-02-29'))", "2024-02-25"},
                  .bind = [](const CallSite& call) { return bind_start_of(call, week_in_mode(call), 2); }});
    registry.add({.name = "toStartOfISOYear",
                  .takes = "date, or time[, zone]",
                  .summary = "The Monday of the first ISO 8601 week.",
                  .example = {"toStartOfISOYear(toDate('2025-02-01'))", "2024-12-30"},
                  .bind = bind_start_of_iso_year});
    registry.add({.name = "toLastDayOfWeek",
                  .takes = "date[, mode], or time[, mode[, zone]]",
                  .summary = "The Saturday on or after it; with an odd mode, the Sunday.",
                  .example = {"toLastDayOfWeek(toDate('2024-02-29'))", "2024-03-02"},
                  .bind = bind_last_day_of_week});
    registry.add({.name = "toLastDayOfMonth",
                  .aliases = {"last_day"},
                  .takes = "date, or time[, zone]",
                  .summary = "The last day of the month.",
                  .example = {"toLastDayOfMonth(toDate('2024-02-01'))", "2024-02-29"},
                  .bind = bind_last_day_of_month});
    registry.add(
        {.name = "toStartOfInterval",
         .aliases = {"time_bucket"},
         .takes = "date or time, constant interval[, constant origin][, zone]",
         .summary = "The start of a period of that length.",
         .example = {"toStartOfInterval(toDateTime('2024-02-29 21:05:09'), INTERVAL 6 HOUR)", "2024-02-29 18:00:00"},
         .bind = bind_start_of_interval});
    registry.add({.name = "dateTrunc",
                  .aliases = {"date_trunc"},
                  .takes = "unit, date or time[, zone]",
                  .summary = "The start of the unit that is named.",
                  .example = {"dateTrunc('hour', toDateTime('2024-02-29 21:05:09'))", "2024-02-29 21:00:00"},
                  .bind = bind_date_trunc});
    registry.add({.name = "timeSlots",
                  .takes = "time, seconds of duration[, seconds of a slot]",
                  .summary = "The starts of the slots, half hours by default, that the duration touches.",
                  .example = {"timeSlots(toDateTime('2024-02-29 21:25:00'), 600)",
                              "['2024-02-29 21:00:00','2024-02-29 21:30:00']"},
                  .bind = bind_time_slots});
    registry.add({.name = "toTime",
                  .takes = "time",
                  .summary = "The time of day, as PostgreSQL's `time`.",
                  .example = {"toTime(toDateTime('2024-02-29 21:17:09'))", "21:17:09"},
                  .bind = [](const CallSite& call) {
                      call.require(call.size() == 1 && (call.type(0).is_date_time() || call.type(0).is_string()));
                      return relabel(TypeId::time, TypeId::time);
                  }});
    registry.add({.name = "toTimeWithFixedDate",
                  .takes = "time[, zone]",
                  .summary = "The same time of day on 1970-01-02.",
                  .example = {on_sample_time("toTimeWithFixedDate"), "1970-01-02 21:17:09"},
                  .bind = bind_time_with_fixed_date});
}

}  // namespace howdah
