// PostgreSQL's functions of timestamps and intervals.
#include <cmath>

#include "core/postgres_types.h"
#include "exec/functions/characters.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/numbers/arithmetic.h"
#include "exec/functions/postgres/date_template.h"

namespace howdah {
namespace {

using Microseconds = std::int64_t;

constexpr Microseconds per_minute = 60'000'000;
constexpr Microseconds per_hour = 60 * per_minute;

/// What the fields of a timestamp, a time of day or an interval are read from.
struct Parts {
    std::int32_t day_number = 0;  // Since 1970, of a timestamp.
    CivilDate date;
    Microseconds time = 0;
};

Parts parts_of_timestamp(Microseconds local) {
    const auto day = static_cast<std::int32_t>(floor_divide(local, microseconds_per_day));
    return {day, civil_from_days(day), (local % microseconds_per_day + microseconds_per_day) % microseconds_per_day};
}

Parts parts_of_interval(Interval interval) {
    return {.date = {interval.months / 12, interval.months % 12, interval.days}, .time = interval.microseconds};
}

struct Field {
    std::string_view name;
    bool needs_calendar;
    std::int64_t (*read)(const Parts&);
    double unit = 1;
};

constexpr auto fields = std::to_array<Field>({
    {"microsecond", false, [](const Parts& parts) { return parts.time % per_minute; }},
    {"millisecond", false, [](const Parts& parts) { return parts.time % per_minute; }, 1e3},
    {"second", false, [](const Parts& parts) { return parts.time % per_minute; }, 1e6},
    {"minute", false, [](const Parts& parts) { return parts.time % per_hour / per_minute; }},
    {"hour", false, [](const Parts& parts) { return parts.time / per_hour; }},
    {"day", false, [](const Parts& parts) -> std::int64_t { return parts.date.day; }},
    {"month", false, [](const Parts& parts) -> std::int64_t { return parts.date.month; }},
    {"year", false, [](const Parts& parts) -> std::int64_t { return parts.date.year; }},
    {"decade", false, [](const Parts& parts) -> std::int64_t { return parts.date.year / 10; }},
    {"quarter", true, [](const Parts& parts) -> std::int64_t { return (parts.date.month + 2) / 3; }},
    {"century", true, [](const Parts& parts) -> std::int64_t { return (parts.date.year + 99) / 100; }},
    {"millennium", true, [](const Parts& parts) -> std::int64_t { return (parts.date.year + 999) / 1000; }},
    {"dow", true, [](const Parts& parts) -> std::int64_t { return weekday_of(parts.day_number + 1); }},
    {"isodow", true, [](const Parts& parts) -> std::int64_t { return weekday_of(parts.day_number) + 1; }},
    {"doy", true, [](const Parts& parts) -> std::int64_t { return day_of_year(parts.day_number); }},
    {"week", true, [](const Parts& parts) -> std::int64_t { return iso_week(parts.day_number); }},
    {"isoyear", true, [](const Parts& parts) -> std::int64_t { return iso_year(parts.day_number); }},
});

/// A Float64 function of the second argument, which is cast to `parameter`.
template <typename Input, typename Read>
BoundFunction reading(const CallSite& call, const Type& parameter, Read read) {
    return {.result = TypeId::float64,
            .parameters = {call.type(0), parameter},
            .kernel = on_pair([read](const Vector& /*field*/, const Vector& values) {
                return map_values<double, Input>(values, read);
            })};
}

BoundFunction bind_epoch(const CallSite& call) {
    const Type& given = call.type(1);
    if (!is_date_or_time(given)) {
        return reading<Int128>(call, TypeId::postgres_interval, [](Int128 packed) {
            const Parts parts = parts_of_interval(Interval::unpack(packed));
            return (parts.date.year * 365.25 + parts.date.month * 30.0 + parts.date.day) * seconds_per_day +
                   static_cast<double>(parts.time) / 1e6;
        });
    }
    const Type parameter = given.is_date() ? Type::timestamp() : given;
    const Conversion seconds =
        number_conversion(*number_behind(parameter), TypeId::float64, CastMode::convert, TypeId::float64);
    return {.result = TypeId::float64,
            .parameters = {call.type(0), parameter},
            .kernel = on_pair([seconds](const Vector& /*field*/, const Vector& times) { return seconds(times); }),
            .is_monotonic = true};
}

BoundFunction bind_date_part(const CallSite& call) {
    const Type& given = call.type(1);
    call.require(call.size() == 2 && (is_date_or_time(given) || is_interval(given) || given.id() == TypeId::time));
    const std::string name = ascii_lower(call.constant_string(0));
    if (name == "epoch") {
        return bind_epoch(call);
    }
    const Field* field = std::ranges::find_if(
        fields, [&](const Field& each) { return name == each.name || name == std::string(each.name) + "s"; });
    if (field == fields.end() || (field->needs_calendar && !is_date_or_time(given))) {
        throw Error(SqlState::invalid_parameter_value, "unit \"{}\" is not supported for type {}", name, given.name());
    }
    const auto read = [field](const Parts& parts) { return static_cast<double>(field->read(parts)) / field->unit; };
    if (is_date_or_time(given)) {
        return reading<Microseconds>(call, Type::timestamp(),
                                     [read](Microseconds local) { return read(parts_of_timestamp(local)); });
    }
    return reading<Int128>(call, TypeId::postgres_interval,
                           [read](Int128 packed) { return read(parts_of_interval(Interval::unpack(packed))); });
}

BoundFunction bind_date_trunc(const CallSite& call) {
    const Type& given = call.type(1);
    const TimeZone* zone = call.size() > 2 ? call.named_zone(2) : given.zone();
    const Type wide = given.is_date() ? Type::date_time64(6, zone) : given;
    const BoundFunction start = call.bind_as("dateTrunc", {call.type(0), wide});
    return given.is_timestamp() ? start : followed_by_cast(start, Type::date_time64(6, zone), call.settings());
}

BoundFunction bind_date_bin(const CallSite& call) {
    call.require(call.size() == 3 && is_date_or_time(call.type(1)) && call.is_constant(0));
    const Value packed = cast_vector(*call.argument(0).constant, Type(TypeId::postgres_interval).nullable(),
                                     CastMode::assign, call.settings())
                             .value_at(0);
    const Interval stride = packed.is_null() ? Interval{.days = 1} : Interval::unpack(packed.as_integer());
    const Microseconds length = stride.days * microseconds_per_day + stride.microseconds;
    if (stride.months != 0 || length <= 0) {
        throw Error(SqlState::feature_not_supported,
                    "the stride of date_bin must be positive, and have no months or years");
    }
    const Type result = call.type(1).is_timestamp() ? call.type(1) : Type::date_time64(6, call.type(1).zone());
    const auto bin = [length](Arguments arguments, std::size_t /*rows*/) {
        return map_pairs<Microseconds, std::uint64_t>(
            arguments[1], arguments[2], [length](std::uint64_t time, std::uint64_t origin) {
                const Microseconds rest = static_cast<Microseconds>(time - origin) % length;
                return time - (rest < 0 ? rest + length : rest);
            });
    };
    return {.result = result,
            .parameters = {call.type(0), result, result},
            .kernel = bin,
            .is_monotonic = !call.is_constant(1)};
}

/// Subtracts field by field, and borrows the days of the earlier one's month.
Interval age(Microseconds end, Microseconds start) {
    if (end < start) {
        return scale_interval(age(start, end), -1);
    }
    const Parts later = parts_of_timestamp(end);
    const Parts earlier = parts_of_timestamp(start);
    Interval result = {month_number(later.date) - month_number(earlier.date), later.date.day - earlier.date.day,
                       later.time - earlier.time};
    if (result.microseconds < 0) {
        result.microseconds += microseconds_per_day;
        --result.days;
    }
    if (result.days < 0) {
        result.days += days_in_month(earlier.date.year, earlier.date.month);
        --result.months;
    }
    return result;
}

BoundFunction bind_age(const CallSite& call) {
    call.require_count(1, 2);
    const auto today =
        static_cast<Microseconds>(
            call_function(*bind_function("today", {}, call.settings()), {}, 1).value_at(0).as_integer()) *
        microseconds_per_day;
    return value_kernel(
        TypeId::postgres_interval, std::vector(call.size(), Type::timestamp()), [today](const Value::List& row) {
            return Value::integer(age(row.size() == 2 ? row[0].as_integer() : today, row.back().as_integer()).pack());
        });
}

std::int32_t checked_day(const Value::List& row) {
    const Int128 year = row[0].as_integer();
    const Int128 month = row[1].as_integer();
    const Int128 day = row[2].as_integer();
    if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > days_in_month(year, month)) {
        throw Error(SqlState::datetime_field_overflow, "date field value out of range: {}-{:02}-{:02}", year, month,
                    day);
    }
    return days_from_civil({static_cast<int>(year), static_cast<int>(month), static_cast<int>(day)});
}

/// Whole numbers, but for the seconds.
std::vector<Type> field_parameters(const CallSite& call, std::size_t seconds_index) {
    std::vector<Type> types;
    for (const Type& type : call.types()) {
        call.require(types.size() == seconds_index ? type.is_number() : type.is_integer());
        types.emplace_back(types.size() == seconds_index ? TypeId::float64 : TypeId::int64);
    }
    return types;
}

BoundFunction bind_make_date(const CallSite& call) {
    call.require_count(3);
    return value_kernel(type_of_oid(Oid::date), field_parameters(call, 3),
                        [](const Value::List& row) { return Value::integer(checked_day(row)); });
}

BoundFunction bind_make_timestamp(const CallSite& call) {
    call.require_count(6);
    return value_kernel(Type::timestamp(), field_parameters(call, 5), [](const Value::List& row) {
        const double seconds = row[5].as_real();
        if (!IntegerRange{0, 23}.contains(row[3].as_integer()) || !IntegerRange{0, 59}.contains(row[4].as_integer()) ||
            !(seconds >= 0 && seconds <= 60)) {
            throw Error(SqlState::datetime_field_overflow, "time field value out of range");
        }
        return Value::integer(checked_day(row) * microseconds_per_day + row[3].as_integer() * per_hour +
                              row[4].as_integer() * per_minute + std::llround(seconds * 1e6));
    });
}

BoundFunction bind_to_timestamp(const CallSite& call) {
    if (call.size() == 2) {
        return bind_parse_by_template(call, Type::date_time64(6));
    }
    call.require(call.size() == 1 && call.type(0).is_number());
    const auto to_ticks = [](double seconds) {
        if (!(seconds >= first_day * seconds_per_day && seconds < (last_day + 1) * seconds_per_day)) {
            throw Error(SqlState::datetime_field_overflow, "timestamp out of range: {}", seconds);
        }
        return std::llround(seconds * 1e6);
    };
    return {.result = Type::date_time64(6),
            .parameters = {TypeId::float64},
            .kernel = on_first(
                [to_ticks](const Vector& values) { return map_values<Microseconds, double>(values, to_ticks); }),
            .may_throw = true};
}

}  // namespace

void register_postgres_date_functions(FunctionRegistry& registry) {
    registry.add_postgres_meaning("dateTrunc", {.name = "pg_date_trunc",
                                                .takes = "unit, date or time[, zone]",
                                                .summary = "As dateTrunc, but always a time.",
                                                .example = {"pg_date_trunc('month', toDateTime('2024-02-29 21:05:09'))",
                                                            "2024-02-01 00:00:00.000000"},
                                                .bind = bind_date_trunc});
    registry.add({.name = "date_part",
                  .takes = "field, time or interval",
                  .summary = "`EXTRACT`: epoch, dow, isodow, doy, isoyear, or a unit from microsecond to millennium.",
                  .example = {"date_part('dow', toDateTime('2024-02-29 21:05:09'))", "4"},
                  .bind = bind_date_part});
    registry.add({.name = "date_bin",
                  .takes = "stride, time, origin",
                  .summary = "The start of the stride, counted from the origin, that the time lies in.",
                  .example = {"date_bin('15 minutes', toDateTime('2024-02-29 21:05:09'), '2001-01-01')",
                              "2024-02-29 21:00:00.000000"},
                  .bind = bind_date_bin});
    registry.add({.name = "pg_age",
                  .takes = "[end, ]start",
                  .summary = "The years, months, days and time between the two, or up to today.",
                  .example = {"pg_age(toDateTime('2024-02-29 21:05:09'), toDate('2023-01-01'))",
                              "1 year 1 mon 28 days 21:05:09"},
                  .bind = bind_age});
    registry.add({.name = "make_date",
                  .takes = "year, month, day",
                  .summary = "The date. One that does not exist is an error.",
                  .example = {"make_date(2024, 2, 29)", "2024-02-29"},
                  .bind = bind_make_date});
    registry.add({.name = "make_timestamp",
                  .takes = "year, month, day, hour, minute, seconds",
                  .summary = "The timestamp.",
                  .example = {"toSecond(make_timestamp(2024, 2, 29, 21, 5, 9.5))", "9"},
                  .bind = bind_make_timestamp});
    registry.add({.name = "to_timestamp",
                  .takes = "seconds or string[, template]",
                  .summary = "The time that many seconds after 1970 began, or that is read by a template of to_char.",
                  .example = {"to_timestamp(1.5)", "1970-01-01 00:00:01.500000"},
                  .bind = bind_to_timestamp});
}

}  // namespace howdah
