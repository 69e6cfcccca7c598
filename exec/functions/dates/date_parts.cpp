// The numbers that make up a date or a time.
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/families.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/dates/time_units.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

using Day = std::int32_t;

std::uint16_t year(Day day) {
    return civil_from_days(day).year;
}
std::uint8_t quarter(Day day) {
    return (civil_from_days(day).month + 2U) / 3;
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
std::uint8_t length_of_month(Day day) {
    const CivilDate date = civil_from_days(day);
    return month_length(date.year, date.month);
}

std::uint32_t year_month(Day day) {
    const CivilDate date = civil_from_days(day);
    return date.year * 100 + date.month;
}

std::uint32_t year_month_day(Day day) {
    const CivilDate date = civil_from_days(day);
    return date.year * 10'000U + date.month * 100 + date.day;
}

std::uint32_t days_since_year_zero(Day day) {
    return static_cast<std::uint32_t>(day) - earliest_day;
}
std::uint32_t months_since_1970(Day day) {
    return std::max(month_number(civil_from_days(day)) - 1970 * 12, 0);
}
std::uint16_t years_since_1970(Day day) {
    return std::max(civil_from_days(day).year - 1970, 0);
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
    const auto parts = [zone = zone_of_call(call)](const Vector& values) {
        return map_values<std::uint8_t, std::uint32_t>(seconds_of_day(values, *zone),
                                                       [](auto time) { return Part(time); });
    };
    return {.result = TypeId::uint8, .kernel = on_first(parts)};
}

template <unsigned Scale>
BoundFunction fraction_part(const CallSite& call) {
    call.require(call.size() <= 2 && call.type(0).is_date_time());
    const Type result = Scale == 3 ? TypeId::uint16 : TypeId::uint32;
    return {.result = result, .kernel = on_first([result](const Vector& values) {
                                  return convert_numbers(fractions(values, Scale), result.physical());
                              })};
}

BoundFunction bind_all_digits(const CallSite& call) {
    const auto digits = [zone = zone_of_call(call)](const Vector& values) {
        return map_pairs<std::uint64_t, std::int32_t>(
            local_days(values, *zone), seconds_of_day(values, *zone), [](Day day, std::int32_t time) {
                return year_month_day(day) * 1'000'000ULL + (hour(time) * 10'000U + minute(time) * 100 + second(time));
            });
    };
    return {.result = TypeId::uint64, .kernel = on_first(digits)};
}

/// For the calls that take a date, a time or its text, then a mode and a zone.
template <typename Result, typename Operation>
BoundFunction of_day_in_mode(const CallSite& call, Operation operation) {
    const Type& given = call.type(0);
    call.require(call.size() <= 3 && (is_date_or_time(given) || given.is_string()));
    return {.result = type_storing<Result>(),
            .parameters = {given.is_string() ? Type::date_time64(0, call.named_zone(2)) : given},
            .kernel = on_first([operation, zone = &call.zone(2)](const Vector& values) {
                return map_values<Result, Day>(local_days(values, *zone), operation);
            })};
}

BoundFunction bind_day_of_week(const CallSite& call) {
    const std::int64_t mode = mode_argument(call) & 3;
    return of_day_in_mode<std::uint8_t>(call, [shift = mode >= 2 ? 1 : 0, first = mode % 3 == 0 ? 1 : 0](Day day) {
        return (weekday_of(day) + shift) % 7U + first;
    });
}

/// One of MySQL's ways to number weeks.
class WeekMode {
public:
    explicit WeekMode(std::int64_t mode)
        : days_before_monday_(mode % 2 == 1 ? 0 : 1),
          deciding_day_((mode & 8) != 0                          ? 6
                        : ((mode & 1) != 0) != ((mode & 4) != 0) ? 3
                                                                 : 0),
          has_week_zero_((mode & 10) == 0) {}

    /// A week belongs to the year of its first, its fourth or its last day.
    Day deciding_day_of(Day day) const {
        return static_cast<Day>(day + deciding_day_ - (weekday_of(day) + days_before_monday_) % 7U);
    }

    /// With a week zero, a day is numbered within its own year, whichever its week belongs to.
    std::uint32_t week_of(Day day) const {
        const Day deciding = deciding_day_of(day);
        const Day new_year = days_from_civil({.year = civil_from_days(has_week_zero_ ? day : deciding).year});
        return (static_cast<std::uint32_t>(deciding) - new_year + 7) / 7;
    }

private:
    std::uint32_t days_before_monday_;
    std::uint32_t deciding_day_;
    bool has_week_zero_;
};

BoundFunction bind_week(const CallSite& call) {
    return of_day_in_mode<std::uint8_t>(call,
                                        [mode = WeekMode(mode_argument(call))](Day day) { return mode.week_of(day); });
}

BoundFunction bind_year_week(const CallSite& call) {
    return of_day_in_mode<std::uint32_t>(call, [mode = WeekMode(mode_argument(call))](Day day) {
        const Day deciding = mode.deciding_day_of(day);
        return year(deciding) * 100U + (day_of_year(deciding) + 6U) / 7;
    });
}

struct Part {
    std::string_view name;
    std::string_view summary;
    std::string_view of_sample;
    BoundFunction (*bind)(const CallSite&);
    std::array<std::string_view, 2> aliases = {};
};

constexpr auto date_parts = std::to_array<Part>({
    {"toYear", "The year.", "2024", date_part<year, true>, {"year"}},
    {"toQuarter", "The quarter, from 1 to 4.", "1", date_part<quarter>, {"quarter"}},
    {"toMonth", "The month, from 1 to 12.", "2", date_part<month>, {"month"}},
    {"toDayOfMonth", "The day of the month.", "29", date_part<day_of_month>, {"day", "dayOfMonth"}},
    {"toDayOfYear", "The day of the year, from 1.", "60", date_part<day_in_year>, {"dayOfYear"}},
    {"toDaysInMonth", "The days that the month has.", "29", date_part<length_of_month>},
    {"toISOYear", "The year to which the ISO 8601 week belongs.", "2024", date_part<year_of_iso_week, true>},
    {"toISOWeek", "The ISO 8601 week.", "9", date_part<week_of_iso_year>},
    {"toYYYYMM", "Year and month as one number.", "202402", date_part<year_month, true>},
    {"toYYYYMMDD", "The date as one number.", "20240229", date_part<year_month_day, true>},
    {"toYYYYMMDDhhmmss", "Date and time as one number.", "20240229211709", bind_all_digits},
    {"toDaysSinceYearZero", "Days since 0000-01-01.", "739310", date_part<days_since_year_zero, true>, {"to_days"}},
    {"toMonthNumSinceEpoch", "Months since January 1970.", "649", date_part<months_since_1970, true>},
    {"toYearNumSinceEpoch", "Years since 1970.", "54", date_part<years_since_1970, true>},
});

constexpr auto time_parts = std::to_array<Part>({
    {"toHour", "The hour, from 0 to 23.", "21", time_part<hour>, {"hour"}},
    {"toMinute", "The minute of the hour.", "17", time_part<minute>, {"minute"}},
    {"toSecond", "The second of the minute.", "9", time_part<second>, {"second"}},
    {"toMillisecond", "The millisecond of the second.", "123", fraction_part<3>, {"millisecond"}},
    {"toMicrosecond", "The microsecond of the second.", "123456", fraction_part<6>, {"microsecond"}},
    {"toNanosecond", "The nanosecond of the second.", "123456789", fraction_part<9>, {"nanosecond"}},
});

constexpr auto parts_with_modes = std::to_array<Part>({
    {"toDayOfWeek",
     "The day of the week. Modes 0 to 3 count from Monday = 1, Monday = 0, Sunday = 0 and Sunday = 1.",
     "4",
     bind_day_of_week,
     {"dayOfWeek"}},
    {"toWeek",
     "The week by MySQL's modes 0 to 7. In modes 8 and 9, week 1 holds 1 January. Odd modes start on Monday.",
     "8",
     bind_week,
     {"week"}},
    {"toYearWeek",
     "The year that the week belongs to, and the week, by the modes of toWeek.",
     "202408",
     bind_year_week,
     {"yearWeek"}},
});

[[gnu::cold]] void add_parts(FunctionRegistry& registry, std::span<const Part> parts, const std::string& takes) {
    for (const Part& part : parts) {
        registry.add({.name = std::string(part.name),
                      .aliases = {part.aliases.begin(), std::ranges::find(part.aliases, std::string_view())},
                      .takes = takes,
                      .summary = std::string(part.summary),
                      .example = {on_sample_time(part.name), std::string(part.of_sample)},
                      .bind = part.bind});
    }
}

}  // namespace

void register_date_part_functions(FunctionRegistry& registry) {
    add_parts(registry, date_parts, "date or time[, zone]");
    add_parts(registry, parts_with_modes, "date or time[, mode[, zone]]");
    add_parts(registry, time_parts, "time[, zone]");
}

}  // namespace howdah
