// PostgreSQL's arithmetic on timestamps, times of day and intervals, all of which count microseconds.
#include <cmath>

#include "exec/functions/dates/local_time.h"
#include "exec/functions/numbers/arithmetic.h"

namespace howdah {
namespace {

using Microseconds = std::int64_t;

constexpr Microseconds per_second = 1'000'000;

template <typename Part>
Part interval_part(long double value) {
    if (!(std::abs(value) <= std::numeric_limits<Part>::max())) {
        throw Error(SqlState::datetime_field_overflow, "interval out of range");
    }
    return static_cast<Part>(value);
}

Interval add_intervals(Interval left, Interval right) {
    const auto sum = []<typename Part>(Part x, Part y) { return interval_part<Part>(static_cast<long double>(x) + y); };
    return {sum(left.months, right.months), sum(left.days, right.days), sum(left.microseconds, right.microseconds)};
}

/// Months and days keep the time that the clocks show.
Microseconds move_time(Microseconds time, Interval by, const TimeZone& zone) {
    const std::int64_t second = floor_divide(time, per_second);
    std::int64_t shift = 0;
    if (by.months != 0 || by.days != 0) {
        const std::int64_t local = zone.to_local(second);
        const std::int64_t day = floor_divide(local, seconds_per_day);
        shift = zone.from_local(local + (add_months(day, by.months) + by.days - day) * seconds_per_day) - second;
    }
    const Int128 moved = time + Int128{shift} * per_second + by.microseconds;
    if (moved < earliest_day * microseconds_per_day || moved >= (latest_day + 1) * microseconds_per_day) {
        throw Error(SqlState::datetime_field_overflow, "timestamp out of range")
            .with_hint("Times span the years 0 to 9999.");
    }
    return static_cast<Microseconds>(moved);
}

/// Dates count as timestamps without a zone.
Type in_microseconds(const Type& type) {
    if (type.id() == TypeId::time) {
        return type;
    }
    return type.is_date() || type.is_timestamp() ? Type::timestamp() : Type::date_time64(6, type.zone());
}

/// `operation` takes the argument at `first` and then the other one.
template <typename Result, typename First, typename Second, typename Operation>
BoundFunction pairing(const Type& result, const Type& first_type, const Type& second_type, std::size_t first,
                      Operation operation) {
    const auto compute = [=](Arguments arguments, std::size_t rows) {
        return generate<Result>(rows, [&, x = Rows<First>(arguments[first]), y = Rows<Second>(arguments[1 - first])](
                                          std::size_t row) { return operation(x[row], y[row]); });
    };
    return {.result = result,
            .parameters = first == 0 ? std::vector{first_type, second_type} : std::vector{second_type, first_type},
            .kernel = compute,
            .may_throw = true};
}

bool is_point(const Type& type) {
    return is_date_or_time(type) || type.id() == TypeId::time;
}

/// Also a constant string that reads as one.
bool is_span(const CallSite& call, std::size_t index) {
    return is_interval(call.type(index)) ||
           (call.type(index).is_string() && call.is_constant(index) && parse_interval(call.constant_string(index)));
}

BoundFunction bind_move(const CallSite& call, std::size_t point, int sign) {
    const Type result = in_microseconds(call.type(point));
    const TimeZone* zone = result.zone() != nullptr ? result.zone() : call.settings().time_zone;
    const auto move = [zone, sign, is_time_of_day = result.id() == TypeId::time](Microseconds time, Int128 packed) {
        const Interval by = sign < 0 ? scale_interval(Interval::unpack(packed), -1) : Interval::unpack(packed);
        return is_time_of_day
                   ? (time + by.microseconds % microseconds_per_day + microseconds_per_day) % microseconds_per_day
                   : move_time(time, by, *zone);
    };
    return pairing<Microseconds, Microseconds, Int128>(result, result, TypeId::postgres_interval, point, move);
}

BoundFunction bind_distance(const CallSite& call) {
    const Type left = in_microseconds(call.type(0));
    const Type right = in_microseconds(call.type(1));
    call.require(left.id() == right.id());
    const Type common = left.is_timestamp() ? right : left;
    return pairing<Int128, Microseconds, Microseconds>(
        TypeId::postgres_interval, common, common, 0, [](Microseconds end, Microseconds start) {
            const Microseconds length = end - start;
            return Interval{0, static_cast<std::int32_t>(length / microseconds_per_day), length % microseconds_per_day}
                .pack();
        });
}

std::optional<BoundFunction> bind_sum(const CallSite& call, int sign) {
    const Type span = TypeId::postgres_interval;
    if (is_point(call.type(0)) && is_span(call, 1)) {
        return bind_move(call, 0, sign);
    }
    if (sign > 0 && is_span(call, 0) && is_point(call.type(1))) {
        return bind_move(call, 1, sign);
    }
    if (sign > 0 && call.type(0).is_date() && call.type(1).id() == TypeId::time) {
        return bind_move(call, 0, sign);
    }
    if (sign < 0 && is_point(call.type(0)) && is_point(call.type(1)) &&
        !(call.type(0).is_date() && call.type(1).is_date())) {
        return bind_distance(call);
    }
    if (is_span(call, 0) && is_span(call, 1) && (is_interval(call.type(0)) || is_interval(call.type(1)))) {
        return pairing<Int128, Int128, Int128>(span, span, span, 0, [sign](Int128 left, Int128 right) {
            return add_intervals(Interval::unpack(left), scale_interval(Interval::unpack(right), sign)).pack();
        });
    }
    return std::nullopt;
}

std::optional<BoundFunction> bind_scaling(const CallSite& call, bool divides) {
    const std::size_t span = divides || is_interval(call.type(0)) ? 0 : 1;
    if (!is_interval(call.type(span)) || !call.type(1 - span).is_number()) {
        return std::nullopt;
    }
    const Type result = TypeId::postgres_interval;
    return pairing<Int128, Int128, double>(
        result, result, TypeId::float64, span, [divides](Int128 packed, double number) {
            if (divides && number == 0) {
                fail_division_by_zero();
            }
            return scale_interval(Interval::unpack(packed), divides ? 1.0L / number : number).pack();
        });
}

}  // namespace

Interval scale_interval(Interval interval, long double factor) {
    // Rounding to a billionth keeps a third of three months from falling just short of one.
    const auto settled = [](long double value) {
        return std::abs(value - std::round(value)) < 1e-9L ? std::round(value) : value;
    };
    const long double months = settled(interval.months * factor);
    const long double days = settled(interval.days * factor + (months - std::trunc(months)) * 30);
    const long double rest =
        std::round(interval.microseconds * factor + (days - std::trunc(days)) * microseconds_per_day);
    return {interval_part<std::int32_t>(months), interval_part<std::int32_t>(days), interval_part<Microseconds>(rest)};
}

Interval interval_between(Interval from, Interval to, double fraction) {
    return add_intervals(from, scale_interval(add_intervals(to, scale_interval(from, -1)), fraction));
}

bool needs_interval_arithmetic(const CallSite& call) {
    const std::vector<Type> types = call.types();
    const auto is_postgres = [](const Type& type) {
        return type.id() == TypeId::postgres_interval || type.id() == TypeId::time;
    };
    return std::ranges::any_of(types, is_postgres) || std::ranges::none_of(types, is_date_or_time) ||
           (std::ranges::any_of(types, &Type::is_timestamp) && std::ranges::all_of(types, is_date_or_time));
}

std::optional<BoundFunction> bind_interval_arithmetic(const CallSite& call, char operation) {
    call.require_count(2);
    return operation == '+' || operation == '-' ? bind_sum(call, operation == '+' ? 1 : -1)
                                                : bind_scaling(call, operation == '/');
}

}  // namespace howdah
