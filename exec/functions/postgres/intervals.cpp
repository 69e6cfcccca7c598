// Making PostgreSQL's intervals and times from their fields, and carrying one field over into the next.
#include <cmath>

#include "core/interval.h"
#include "exec/functions/kernel.h"
#include "exec/functions/postgres/families.h"

namespace howdah {
namespace {

constexpr std::int32_t days_per_month = 30;

template <typename Field>
Field fitting(long double value) {
    if (!(value > std::numeric_limits<Field>::min() && value < std::numeric_limits<Field>::max())) {
        throw Error(SqlState::datetime_field_overflow, "interval out of range");
    }
    return static_cast<Field>(std::llroundl(value));
}

BoundFunction bind_make_interval(const CallSite& call) {
    constexpr std::size_t field_count = 7;
    call.require(call.size() <= field_count && std::ranges::all_of(call.types(), &Type::is_number));
    return value_kernel(
        TypeId::postgres_interval, std::vector<Type>(call.size(), TypeId::float64), [](const Value::List& row) {
            std::array<long double, field_count> fields = {};
            std::ranges::transform(row, fields.begin(), &Value::as_real);
            const auto [years, months, weeks, days, hours, minutes, seconds] = fields;
            const Interval interval = {fitting<std::int32_t>(years * 12 + months),
                                       fitting<std::int32_t>(weeks * 7 + days),
                                       fitting<std::int64_t>(((hours * 60 + minutes) * 60 + seconds) * 1e6)};
            return Value::integer(interval.pack());
        });
}

BoundFunction bind_make_time(const CallSite& call) {
    call.require(call.size() == 3 && call.type(0).is_integer() && call.type(1).is_integer());
    return value_kernel(TypeId::time, {TypeId::int64, TypeId::int64, TypeId::float64}, [](const Value::List& row) {
        const Int128 hour = row[0].as_integer();
        const Int128 minute = row[1].as_integer();
        const double seconds = row[2].as_real();
        if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || !(seconds >= 0 && seconds <= 60)) {
            throw Error(SqlState::datetime_field_overflow, "time field value out of range");
        }
        return Value::integer((hour * 60 + minute) * 60'000'000 + std::llround(seconds * 1e6));
    });
}

BoundFunction bind_make_instant(const CallSite& call) {
    return followed_by_cast(call.bind_as("make_timestamp"), Type::date_time64(6), call.settings());
}

// Adding up before dividing leaves both fields with one sign.

Interval hours_to_days(Interval interval) {
    const Int128 total = Int128{interval.days} * microseconds_per_day + interval.microseconds;
    return {interval.months, static_cast<std::int32_t>(total / microseconds_per_day),
            static_cast<std::int64_t>(total % microseconds_per_day)};
}

Interval days_to_months(Interval interval) {
    const std::int64_t total = std::int64_t{interval.months} * days_per_month + interval.days;
    return {static_cast<std::int32_t>(total / days_per_month), static_cast<std::int32_t>(total % days_per_month),
            interval.microseconds};
}

Interval hours_to_months(Interval interval) {
    return days_to_months(hours_to_days({0, interval.months * days_per_month + interval.days, interval.microseconds}));
}

BindFunction justifying(Interval (*carry)(Interval)) {
    return [carry](const CallSite& call) {
        call.require(call.size() == 1 && !call.type(0).is_number());
        return value_kernel(TypeId::postgres_interval, {TypeId::postgres_interval}, [carry](const Value::List& row) {
            return Value::integer(carry(Interval::unpack(row[0].as_integer())).pack());
        });
    };
}

}  // namespace

void register_postgres_interval_functions(FunctionRegistry& registry) {
    registry.add({.name = "make_interval",
                  .takes = "[years, months, weeks, days, hours, mins, secs]",
                  .summary = "The interval. Arguments may be named, as in `days => 1`.",
                  .example = {"make_interval(1, 2, 0, 3)", "1 year 2 mons 3 days"},
                  .bind = bind_make_interval});
    registry.add({.name = "make_time",
                  .takes = "hour, minute, seconds",
                  .summary = "The time of day.",
                  .example = {"make_time(8, 15, 23.5)", "08:15:23.5"},
                  .bind = bind_make_time});
    registry.add({.name = "make_timestamptz",
                  .takes = "year, month, day, hour, minute, seconds",
                  .summary = "The instant at which the session's clocks show that.",
                  .example = {"toHour(make_timestamptz(2024, 2, 29, 21, 5, 9))", "21"},
                  .bind = bind_make_instant});
    registry.add({.name = "justify_hours",
                  .takes = "interval",
                  .summary = "Turns each 24 hours into a day.",
                  .example = {"justify_hours(INTERVAL '27 hours')", "1 day 03:00:00"},
                  .bind = justifying(hours_to_days)});
    registry.add({.name = "justify_days",
                  .takes = "interval",
                  .summary = "Turns each 30 days into a month.",
                  .example = {"justify_days(INTERVAL '35 days')", "1 mon 5 days"},
                  .bind = justifying(days_to_months)});
    registry.add({.name = "justify_interval",
                  .takes = "interval",
                  .summary = "Does both, and gives all fields one sign.",
                  .example = {"justify_interval(INTERVAL '1 mon -1 hour')", "29 days 23:00:00"},
                  .bind = justifying(hours_to_months)});
}

}  // namespace howdah
