// The numbers that make up a date or a time, and the clock.
#include <chrono>

#include "exec/functions/dates/local_time.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

using Day = std::int32_t;

std::uint16_t year(Day day) {
    return civil_from_days(day).year;
}
std::uint8_t quarter(Day day) {
    return (civil_from_days(day).month + 2) / 3;
}
std::uint8_t month(Day day) {
    return civil_from_days(day).month;
}
std::uint8_t day_of_month(Day day) {
    return civil_from_days(day).day;
}
std::uint16_t day_in_year(Day day) {
    return day_of_year(day);
}
std::uint16_t year_of_iso_week(Day day) {
    return iso_year(day);
}
std::uint8_t week_of_iso_year(Day day) {
    return iso_week(day);
}

std::uint32_t year_month(Day day) {
    const CivilDate date = civil_from_days(day);
    return date.year * 100 + date.month;
}

std::uint32_t year_month_day(Day day) {
    const CivilDate date = civil_from_days(day);
    return date.year * 10'000 + date.month * 100 + date.day;
}

std::uint8_t hour(std::uint32_t second_of_day) {
    return second_of_day / 3600;
}
std::uint8_t minute(std::uint32_t second_of_day) {
    return second_of_day / 60 % 60;
}
std::uint8_t second(std::uint32_t second_of_day) {
    return second_of_day % 60;
}

/// Requires that the call has a date or a time, and at most a zone after it.
const TimeZone* zone_of_call(const CallSite& call) {
    call.require(call.size() <= 2 && is_date_or_time(call.type(0)));
    return &call.zone(1);
}

template <auto Part, bool Rises = false>
BoundFunction date_part(const CallSite& call) {
    using Result = decltype(Part(0));
    const TimeZone* zone = zone_of_call(call);
    return {.result = type_storing<Result>(),
            .kernel = on_first([zone](const Vector& values) {
                return map_values<Result, Day>(local_days(values, *zone), [](Day day) { return Part(day); });
            }),
            .is_monotonic = Rises && keeps_order_of_days(call.type(0), *zone)};
}

template <auto Part>
BoundFunction time_part(const CallSite& call) {
    call.require(call.type(0).is_date_time());
    return {.result = TypeId::uint8, .kernel = on_first([zone = zone_of_call(call)](const Vector& values) {
                                         return map_values<std::uint8_t, std::uint32_t>(
                                             seconds_of_day(values, *zone), [](auto time) { return Part(time); });
                                     })};
}

BoundFunction bind_day_of_week(const CallSite& call) {
    call.require(call.size() <= 3 && is_date_or_time(call.type(0)));
    const std::int64_t mode = call.size() > 1 ? call.constant_integer(1) & 3 : 0;
    const auto number = [shift = mode >= 2 ? 1 : 0, first = mode % 3 == 0 ? 1 : 0](Day day) {
        return weekday_of(day + shift) + first;
    };
    return {.result = TypeId::uint8, .kernel = on_first([number, zone = &call.zone(2)](const Vector& values) {
                                         return map_values<std::uint8_t, Day>(local_days(values, *zone), number);
                                     })};
}

BoundFunction bind_millisecond(const CallSite& call) {
    call.require(call.size() <= 2 && call.type(0).is_date_time());
    return {.result = TypeId::uint16,
            .parameters = {Type::date_time64(3)},
            .kernel = on_first([](const Vector& values) {
                return map_values<std::uint16_t, std::int64_t>(
                    values, [](std::int64_t time) { return (time % 1000 + 1000) % 1000; });
            })};
}

BoundFunction bind_all_digits(const CallSite& call) {
    return {.result = TypeId::uint64, .kernel = on_first([zone = zone_of_call(call)](const Vector& values) {
                                          const auto digits = [](Day day, std::int32_t time) {
                                              return year_month_day(day) * 1'000'000ULL + hour(time) * 10'000 +
                                                     minute(time) * 100 + second(time);
                                          };
                                          return map_pairs<std::uint64_t, std::int32_t>(
                                              local_days(values, *zone), seconds_of_day(values, *zone), digits);
                                      })};
}

BoundFunction bind_unix_timestamp(const CallSite& call) {
    call.require(call.size() <= 2 && !call.type(0).is_nested());
    return relabel(Type::date_time(call.named_zone(1)), TypeId::uint32);
}

template <unsigned Scale>
BoundFunction bind_unix_ticks(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).is_date_time());
    return relabel(Type::date_time64(Scale), TypeId::int64);
}

BoundFunction bind_to_time_zone(const CallSite& call) {
    const Type& type = call.type(0);
    call.require(call.size() == 2 && type.is_date_time());
    return relabel(type, type.id() == TypeId::date_time ? Type::date_time(call.named_zone(1))
                                                        : Type::date_time64(type.scale(), call.named_zone(1)));
}

/// The clock is read when the call is bound, so that a statement sees one time throughout.
std::int64_t current_ticks(unsigned scale) {
    const auto now = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch());
    return static_cast<std::int64_t>(now.count() / power_of_ten(9 - scale));
}

BoundFunction bind_now(const CallSite& call) {
    call.require_count(0, 1);
    return always(Type::date_time(call.named_zone(0)), Value::integer(current_ticks(0)));
}

BoundFunction bind_now64(const CallSite& call) {
    const std::int64_t scale = call.size() > 0 ? call.constant_integer(0) : 3;
    call.require(call.size() <= 2 && scale >= 0 && scale <= 9);
    return always(Type::date_time64(scale, call.named_zone(1)), Value::integer(current_ticks(scale)));
}

template <int DaysAgo>
BoundFunction bind_recent_day(const CallSite& call) {
    call.require_count(0);
    return always(TypeId::date, Value::integer(call.zone(0).to_local(current_ticks(0)) / seconds_per_day - DaysAgo));
}

/// `AT TIME ZONE`: an instant becomes what the zone's clocks show, and the other way round.
BoundFunction bind_at_time_zone(const CallSite& call) {
    const Type& given = call.type(1);
    call.require(is_date_or_time(given));
    const Type in_zone = Type::date_time64(6, &call.zone(0));
    const Type from = given.is_timestamp() ? given : in_zone;
    const FunctionPointer cast =
        bind_cast(from, given.is_timestamp() ? in_zone : Type::timestamp(), CastMode::convert, call.settings());
    const auto convert = [cast, from](const Vector& /*zone*/, const Vector& times) {
        return call_function(*cast, std::array{times.with_type(from)}, times.size());
    };
    return {.result = given.is_timestamp() ? Type::date_time64(6) : Type::timestamp(),
            .parameters = {call.type(0), given.is_timestamp() ? given : Type::date_time64(6)},
            .kernel = on_pair(convert),
            .is_monotonic = cast->is_monotonic};
}

BoundFunction bind_postgres_now(const CallSite& call) {
    call.require_count(0);
    return always(Type::date_time64(6), Value::integer(current_ticks(6)));
}

BoundFunction bind_clock_timestamp(const CallSite& call) {
    call.require_count(0);
    const auto read_clock = [](Arguments /*arguments*/, std::size_t rows) {
        return generate<std::int64_t>(rows, [](std::size_t /*row*/) { return current_ticks(6); });
    };
    return {.result = Type::date_time64(6), .kernel = read_clock, .is_deterministic = false};
}

BoundFunction bind_local_timestamp(const CallSite& call) {
    return followed_by_cast(bind_postgres_now(call), Type::timestamp(), call.settings());
}

BoundFunction bind_time_zone(const CallSite& call) {
    if (call.size() == 2) {
        return bind_at_time_zone(call);
    }
    call.require_count(0);
    return always(TypeId::string, Value::string(call.zone(0).name()));
}

}  // namespace

void register_date_part_functions(FunctionRegistry& registry) {
    registry.add({.name = "now",
                  .aliases = {"current_timestamp"},
                  .takes = "[zone]",
                  .summary = "The time at which the statement began.",
                  .example = {"now() > '2024-01-01'", "1"},
                  .bind = bind_now});
    registry.add_postgres_meaning("now", {.name = "statement_timestamp",
                                          .summary = "As now, to the microsecond.",
                                          .example = {"toTypeName(statement_timestamp())", "DateTime64(6)"},
                                          .bind = bind_postgres_now});
    registry.add({.name = "localtimestamp",
                  .summary = "What the session's clocks showed when the statement began.",
                  .example = {"localtimestamp() > '2024-01-01'", "1"},
                  .bind = bind_local_timestamp});
    registry.add({.name = "clock_timestamp",
                  .summary = "The time at which the row is computed.",
                  .example = {"clock_timestamp() >= now()", "1"},
                  .bind = bind_clock_timestamp});
    registry.add({.name = "now64",
                  .takes = "[scale[, zone]]",
                  .summary = "As now, with fractions of a second.",
                  .example = {"toTypeName(now64())", "DateTime64(3)"},
                  .bind = bind_now64});
    registry.add({.name = "today",
                  .aliases = {"current_date", "curdate"},
                  .takes = "",
                  .summary = "The current date.",
                  .example = {"today() - yesterday()", "1"},
                  .bind = bind_recent_day<0>});
    registry.add({.name = "yesterday",
                  .takes = "",
                  .summary = "The day before the current date.",
                  .example = {"yesterday() < today()", "1"},
                  .bind = bind_recent_day<1>});
    registry.add({.name = "timezone",
                  .takes = "[zone, time]",
                  .summary = "The name of the session's time zone. With arguments, `time AT TIME ZONE zone`.",
                  .example = {"timezone()", "UTC"},
                  .bind = bind_time_zone});
    registry.add({.name = "toTimeZone",
                  .takes = "time, zone",
                  .summary = "The same instant, shown in another zone.",
                  .example = {"toTimeZone(toDateTime('2024-02-29 21:05:09'), 'Asia/Tokyo')", "2024-03-01 06:05:09"},
                  .bind = bind_to_time_zone});
    registry.add({.name = "toUnixTimestamp",
                  .takes = "date or time or string[, zone]",
                  .summary = "Seconds since 1970.",
                  .example = {"toUnixTimestamp('1970-01-02 00:00:00')", "86400"},
                  .bind = bind_unix_timestamp});
    registry.add({.name = "toUnixTimestamp64Milli",
                  .takes = "time",
                  .summary = "Milliseconds since 1970.",
                  .example = {"toUnixTimestamp64Milli(toDateTime64(1.5, 3))", "1500"},
                  .bind = bind_unix_ticks<3>});
    registry.add({.name = "toUnixTimestamp64Micro",
                  .takes = "time",
                  .summary = "Microseconds since 1970.",
                  .example = {"toUnixTimestamp64Micro(toDateTime64(1.5, 3))", "1500000"},
                  .bind = bind_unix_ticks<6>});
    registry.add({.name = "toYear",
                  .aliases = {"year"},
                  .takes = "date or time[, zone]",
                  .summary = "The year.",
                  .example = {"toYear(toDate('2024-02-29'))", "2024"},
                  .bind = date_part<year, true>});
    registry.add({.name = "toQuarter",
                  .aliases = {"quarter"},
                  .takes = "date or time[, zone]",
                  .summary = "The quarter, from 1 to 4.",
                  .example = {"toQuarter(toDate('2024-02-29'))", "1"},
                  .bind = date_part<quarter>});
    registry.add({.name = "toMonth",
                  .aliases = {"month"},
                  .takes = "date or time[, zone]",
                  .summary = "The month, from 1 to 12.",
                  .example = {"toMonth(toDate('2024-02-29'))", "2"},
                  .bind = date_part<month>});
    registry.add({.name = "toDayOfMonth",
                  .aliases = {"day", "dayOfMonth"},
                  .takes = "date or time[, zone]",
                  .summary = "The day of the month.",
                  .example = {"toDayOfMonth(toDate('2024-02-29'))", "29"},
                  .bind = date_part<day_of_month>});
    registry.add({.name = "toDayOfYear",
                  .aliases = {"dayOfYear"},
                  .takes = "date or time[, zone]",
                  .summary = "The day of the year, from 1.",
                  .example = {"toDayOfYear(toDate('2024-02-29'))", "60"},
                  .bind = date_part<day_in_year>});
    registry.add(
        {.name = "toDayOfWeek",
         .aliases = {"dayOfWeek"},
         .takes = "date or time[, mode[, zone]]",
         .summary = "The day of the week. Modes 0 to 3 count from Monday = 1, Monday = 0, Sunday = 0 and Sunday = 1.",
         .example = {"toDayOfWeek(toDate('2024-02-29'))", "4"},
         .bind = bind_day_of_week});
    registry.add({.name = "toISOYear",
                  .takes = "date or time[, zone]",
                  .summary = "The year to which the ISO 8601 week belongs.",
                  .example = {"toISOYear(toDate('2024-12-31'))", "2025"},
                  .bind = date_part<year_of_iso_week, true>});
    registry.add({.name = "toISOWeek",
                  .takes = "date or time[, zone]",
                  .summary = "The ISO 8601 week.",
                  .example = {"toISOWeek(toDate('2024-02-29'))", "9"},
                  .bind = date_part<week_of_iso_year>});
    registry.add({.name = "toHour",
                  .aliases = {"hour"},
                  .takes = "time[, zone]",
                  .summary = "The hour, from 0 to 23.",
                  .example = {"toHour(toDateTime('2024-02-29 21:05:09'))", "21"},
                  .bind = time_part<hour>});
    registry.add({.name = "toMinute",
                  .aliases = {"minute"},
                  .takes = "time[, zone]",
                  .summary = "The minute of the hour.",
                  .example = {"toMinute(toDateTime('2024-02-29 21:05:09'))", "5"},
                  .bind = time_part<minute>});
    registry.add({.name = "toSecond",
                  .aliases = {"second"},
                  .takes = "time[, zone]",
                  .summary = "The second of the minute.",
                  .example = {"toSecond(toDateTime('2024-02-29 21:05:09'))", "9"},
                  .bind = time_part<second>});
    registry.add({.name = "toMillisecond",
                  .aliases = {"millisecond"},
                  .takes = "time[, zone]",
                  .summary = "The millisecond of the second.",
                  .example = {"toMillisecond(toDateTime64(1.5, 3))", "500"},
                  .bind = bind_millisecond});
    registry.add({.name = "toYYYYMM",
                  .takes = "date or time[, zone]",
                  .summary = "Year and month as one number.",
                  .example = {"toYYYYMM(toDate('2024-02-29'))", "202402"},
                  .bind = date_part<year_month, true>});
    registry.add({.name = "toYYYYMMDD",
                  .takes = "date or time[, zone]",
                  .summary = "The date as one number.",
                  .example = {"toYYYYMMDD(toDate('2024-02-29'))", "20240229"},
                  .bind = date_part<year_month_day, true>});
    registry.add({.name = "toYYYYMMDDhhmmss",
                  .takes = "date or time[, zone]",
                  .summary = "Date and time as one number.",
                  .example = {"toYYYYMMDDhhmmss(toDateTime('2024-02-29 21:05:09'))", "20240229210509"},
                  .bind = bind_all_digits});
}

}  // namespace howdah
