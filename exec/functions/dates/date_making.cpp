// Dates and times from their parts. As in ClickHouse, parts that make no date give 1970, and a day past the end of its
// month runs into the next.
#include <cmath>

#include "core/ascii.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/families.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/dates/time_units.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

using Number = std::int64_t;

/// The local time that stands for parts that make none.
constexpr Number no_time = INT64_MIN;

/// Each within a million of zero, which keeps all arithmetic on them in range.
struct Parts {
    int year = 1970;
    int month = 1;
    int day = 1;
    int hour = 0;
    int minute = 0;
    int second = 0;
};

Number local_time_of(const Parts& parts) {
    const bool is_valid = parts.month >= 1 && parts.month <= 12 && parts.day >= 1 && parts.day <= 31 &&
                          static_cast<unsigned>(parts.hour) < 100 && static_cast<unsigned>(parts.minute) < 100 &&
                          static_cast<unsigned>(parts.second) < 100;
    const Number day = days_from_civil({std::clamp(parts.year, 0, 9999), parts.month, parts.day});
    return is_valid ? day * seconds_per_day + (parts.hour * 3600 + parts.minute * 60 + parts.second) : no_time;
}

Vector bounded_part(const Vector& numbers) {
    return map_values<int, double>(convert_numbers(numbers, Physical::f64),
                                   [](double number) { return number > -1 ? std::min(number, 1e6) : -1; });
}

Vector dates_of(const Vector& local, const Type& type) {
    const IntegerRange range = range_of_time(type);
    const auto day = [least = static_cast<Number>(range.min), most = static_cast<Number>(range.max)](Number time) {
        const Number days = floor_divide(time, seconds_per_day);
        return days >= least && days <= most ? days : 0;
    };
    return convert_numbers(map_values<std::int32_t, Number>(local, day), type.physical());
}

/// `ticks` are Int64 fractions. Times before and after the range of Date32 become its first and its last.
Vector times_of(const Vector& local, const Vector& ticks, const Type& type, const TimeZone& zone) {
    constexpr Number earliest = first_day * seconds_per_day;
    constexpr Number end = (last_day + 1) * seconds_per_day;
    const Vector utc = instants_of_local(
        map_values<Number, Number>(local, [=](Number time) { return std::clamp(time, earliest, end - 1); }), zone);
    const Vector whole = rescale_ticks(utc, 0, type.scale());
    const auto time = [most = ticks_per_second(type) - 1, shown = Rows<Number>(local), wholes = Rows<Number>(whole),
                       fractions = Rows<Number>(ticks)](std::size_t row) {
        const Number fraction = shown[row] < earliest ? 0
                                : shown[row] >= end   ? most
                                                      : std::clamp<Number>(fractions[row], 0, most);
        return std::min(wholes[row], INT64_MAX - most) + fraction;
    };
    return clamp_to(generate<Number>(local.size(), time), type);
}

/// From the leading arguments: year, month, day, hour, minute and second, or the first three.
Vector local_times(Arguments arguments, std::size_t rows) {
    std::array<Vector, 6> parts;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        parts[i] = i < arguments.size() ? bounded_part(arguments[i]) : Vector::defaults(TypeId::int32, rows).flatten();
    }
    std::array<const int*, 6> of = {};
    std::ranges::transform(parts, of.begin(), [](const Vector& part) { return part.values<int>(); });
    return generate<Number>(rows, [of](std::size_t row) {
        return local_time_of({of[0][row], of[1][row], of[2][row], of[3][row], of[4][row], of[5][row]});
    });
}

/// Requires that the call starts with `count` numbers. Those that are Decimals are cast.
std::vector<Type> number_parameters(const CallSite& call, std::size_t count) {
    std::vector<Type> types;
    for (std::size_t i = 0; i < count; ++i) {
        call.require(call.type(i).is_number());
        types.push_back(call.type(i).is_decimal() ? TypeId::float64 : call.type(i));
    }
    return types;
}

Vector local_times_of_days(const Vector& years, const Vector& days) {
    return map_pairs<Number, int>(bounded_part(years), bounded_part(days), [](int year, int day) {
        const Number first = days_from_civil({.year = year});
        return day >= 1 && first + day <= days_from_civil({.year = year + 1}) ? (first + day - 1) * seconds_per_day
                                                                              : no_time;
    });
}

template <TypeId Result>
BoundFunction bind_make_date(const CallSite& call) {
    call.require_count(2, 3);
    return {.result = Result,
            .parameters = number_parameters(call, call.size()),
            .kernel = [](Arguments arguments, std::size_t rows) {
                return dates_of(arguments.size() == 2 ? local_times_of_days(arguments[0], arguments[1])
                                                      : local_times(arguments, rows),
                                Result);
            }};
}

/// A DateTime64 if the call has room for a scale at `index`, before its zone.
Type made_type(const CallSite& call, TypeId id, std::size_t index) {
    call.require(call.size() <= index + (id == TypeId::date_time ? 1 : 2));
    if (id == TypeId::date_time) {
        return Type::date_time(call.size() > index ? call.named_zone(index) : nullptr);
    }
    return Type::date_time64(call.size() > index ? size_argument(call, index) : 3,
                             call.size() > index + 1 ? call.named_zone(index + 1) : nullptr);
}

template <TypeId Result>
BoundFunction bind_make_time(const CallSite& call) {
    const bool has_fraction = Result == TypeId::date_time64 && call.size() > 6;
    const Type result = made_type(call, Result, Result == TypeId::date_time ? 6 : 7);
    const auto make = [=, zone = &zone_of(result, call.settings())](Arguments arguments, std::size_t rows) {
        const Vector ticks =
            has_fraction ? convert_numbers(arguments[6], Physical::i64) : Vector::defaults(TypeId::int64, rows);
        return times_of(local_times(arguments.first(6), rows), ticks, result, *zone);
    };
    return {.result = result, .parameters = number_parameters(call, has_fraction ? 7 : 6), .kernel = make};
}

/// YYYYMMDDhhmmss.
Number local_time_of_digits(Number digits) {
    const auto pair = [digits](Number place) { return static_cast<int>(digits / place % 100); };
    const auto year = static_cast<int>(std::clamp<Number>(digits / 10'000'000'000, 0, 9999));
    return local_time_of({year, pair(100'000'000), pair(1'000'000), pair(10'000), pair(100), pair(1)});
}

template <TypeId Result>
BoundFunction bind_date_of_digits(const CallSite& call) {
    call.require_count(1);
    const auto make = [](const Vector& digits) {
        const auto local = [](Number date) {
            return local_time_of_digits(std::clamp<Number>(date, 0, 99'999'999) * 1'000'000);
        };
        return dates_of(map_values<Number, Number>(convert_numbers(digits, Physical::i64), local), Result);
    };
    return {.result = Result, .parameters = number_parameters(call, 1), .kernel = on_first(make)};
}

template <TypeId Result>
BoundFunction bind_time_of_digits(const CallSite& call) {
    call.require(call.type(0).is_number());
    const Type result = made_type(call, Result, 1);
    const auto make = [=, zone = &zone_of(result, call.settings())](const Vector& digits) {
        const auto ticks = [unit = static_cast<double>(ticks_per_second(result))](double number) {
            return std::round((number - std::trunc(number)) * unit);
        };
        return times_of(map_values<Number, Number>(convert_numbers(digits, Physical::i64), local_time_of_digits),
                        convert_numbers(map_values<double, double>(digits, ticks), Physical::i64), result, *zone);
    };
    return {.result = result, .parameters = {TypeId::float64}, .kernel = on_first(make)};
}

struct Change {
    IntervalUnit unit;
    int Parts::* part;
    int most;
    std::string_view of_sample;
};

constexpr auto changes = std::to_array<Change>({
    {IntervalUnit::year, &Parts::year, 1'000'000, "1970-01-01 00:00:00"},
    {IntervalUnit::month, &Parts::month, 12, "2024-03-29 21:17:09"},
    {IntervalUnit::day, &Parts::day, 31, "2024-02-03 21:17:09"},
    {IntervalUnit::hour, &Parts::hour, 23, "2024-02-29 03:17:09"},
    {IntervalUnit::minute, &Parts::minute, 59, "2024-02-29 21:03:09"},
    {IntervalUnit::second, &Parts::second, 59, "2024-02-29 21:17:03"},
});

Vector changed_local_times(const Vector& values, const Vector& numbers, const Change& change, const TimeZone& zone) {
    const Vector days = local_days(values, zone);
    const Vector seconds = seconds_of_day(values, zone);
    const Vector bounded = bounded_part(numbers);
    return generate<Number>(values.size(), [&, dates = Rows<int>(days), times = Rows<int>(seconds),
                                            wanted = Rows<int>(bounded)](std::size_t row) {
        const CivilDate date = civil_from_days(dates[row]);
        Parts parts = {date.year, date.month, date.day, times[row] / 3600, times[row] / 60 % 60, times[row] % 60};
        parts.*change.part = wanted[row];
        return wanted[row] <= change.most ? local_time_of(parts) : no_time;
    });
}

BoundFunction bind_change(const CallSite& call, const Change& change) {
    const Type& given = call.type(0);
    call.require(call.size() == 2 && is_date_or_time(given) && call.type(1).is_integer());
    const bool needs_time = given.is_date() && change.unit < IntervalUnit::day;
    const Type result = !needs_time ? given : given.id() == TypeId::date ? TypeId::date_time : Type::date_time64(3);
    const auto changed = [=, zone = &zone_of(result, call.settings())](const Vector& values, const Vector& numbers) {
        const Vector local = changed_local_times(values, numbers, change, *zone);
        if (result.is_date()) {
            return clamp_to(
                map_values<Number, Number>(local, [](Number time) { return floor_divide(time, seconds_per_day); }),
                result);
        }
        return times_of(local, convert_numbers(fractions(values, result.scale()), Physical::i64), result, *zone);
    };
    return {.result = result, .kernel = on_pair(changed)};
}

}  // namespace

void register_date_making_functions(FunctionRegistry& registry) {
    registry.add({.name = "makeDate",
                  .takes = "year, month, day; or year, day of the year",
                  .summary = "That Date, or 1970-01-01 if there is none.",
                  .example = {"makeDate(2024, 2, 29)", "2024-02-29"},
                  .bind = bind_make_date<TypeId::date>});
    registry.add({.name = "makeDate32",
                  .takes = "year, month, day; or year, day of the year",
                  .summary = "That Date32, or 1970-01-01 if there is none.",
                  .example = {"makeDate32(1924, 60)", "1924-02-29"},
                  .bind = bind_make_date<TypeId::date32>});
    registry.add({.name = "makeDateTime",
                  .takes = "year, month, day, hour, minute, second[, zone]",
                  .summary = "That DateTime, or the nearest.",
                  .example = {"makeDateTime(2024, 2, 29, 21, 17, 9)", "2024-02-29 21:17:09"},
                  .bind = bind_make_time<TypeId::date_time>});
    registry.add({.name = "makeDateTime64",
                  .takes = "year, month, day, hour, minute, second[, ticks[, scale[, zone]]]",
                  .summary = "That DateTime64, or the nearest in the years 1900 to 2299.",
                  .example = {"makeDateTime64(2024, 2, 29, 21, 17, 9, 5)", "2024-02-29 21:17:09.005"},
                  .bind = bind_make_time<TypeId::date_time64>});
    registry.add({.name = "YYYYMMDDToDate",
                  .takes = "number",
                  .summary = "The Date with those digits.",
                  .example = {"YYYYMMDDToDate(20240229)", "2024-02-29"},
                  .bind = bind_date_of_digits<TypeId::date>});
    registry.add({.name = "YYYYMMDDToDate32",
                  .takes = "number",
                  .summary = "The Date32 with those digits.",
                  .example = {"YYYYMMDDToDate32(19240229)", "1924-02-29"},
                  .bind = bind_date_of_digits<TypeId::date32>});
    registry.add({.name = "YYYYMMDDhhmmssToDateTime",
                  .takes = "number[, zone]",
                  .summary = "The DateTime with those digits.",
                  .example = {"YYYYMMDDhhmmssToDateTime(20240229211709)", "2024-02-29 21:17:09"},
                  .bind = bind_time_of_digits<TypeId::date_time>});
    registry.add({.name = "YYYYMMDDhhmmssToDateTime64",
                  .takes = "number[, scale[, zone]]",
                  .summary = "The DateTime64 with those digits.",
                  .example = {"YYYYMMDDhhmmssToDateTime64(20240229211709.25)", "2024-02-29 21:17:09.250"},
                  .bind = bind_time_of_digits<TypeId::date_time64>});
    for (const Change& change : changes) {
        const std::string_view unit = time_unit(change.unit).name;
        registry.add({.name = fmt::format("change{}", unit),
                      .takes = "date or time, integer",
                      .summary = fmt::format("Replaces the {}, and stays within the type's range.", ascii_lower(unit)),
                      .example = {fmt::format("change{}(toDateTime('2024-02-29 21:17:09'), 3)", unit),
                                  std::string(change.of_sample)},
                      .bind = [change](const CallSite& call) { return bind_change(call, change); }});
    }
}

}  // namespace howdah
