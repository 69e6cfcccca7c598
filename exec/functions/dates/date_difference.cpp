// The distance between two dates or times.
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/date_arithmetic.h"
#include "exec/functions/dates/families.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/divider.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

using Day = std::int32_t;
using Number = std::int64_t;

Vector differences(const Vector& later, const Vector& earlier) {
    return map_pairs<Number, std::uint64_t>(later, earlier, std::minus());
}

/// Computes a constant's one row once.
template <typename Operation>
Vector keeping_constant(const Vector& values, Operation operation) {
    return values.is_constant() ? operation(values.repeat(0, 1)).repeat(0, values.size()) : operation(values);
}

Vector day_unit_numbers(const Vector& days, const TimeUnit& unit) {
    if (unit.months > 0) {
        return map_values<Number, Day>(days, [divider = Divider<std::uint32_t>(unit.months)](Day day) {
            return divider.divide(month_number(civil_from_days(day)));
        });
    }
    if (unit.id == IntervalUnit::week) {
        return map_values<Number, Day>(days, [](Day day) { return floor_divide(Number{day} + 3, 7); });
    }
    return convert_numbers(days, Physical::i64);
}

/// Minutes and hours begin when the zone's clocks say so, but a change of the clocks does not move the count.
template <Number Length>
Vector clock_unit_numbers(const Vector& values, const TimeZone& zone) {
    if (values.type().id() == TypeId::date_time && offsets_divide_by(zone, Length)) {
        return map_values<Number, std::uint32_t>(
            values, [](std::uint32_t time) { return time / static_cast<std::uint32_t>(Length); });
    }
    return map_pairs<Number, Number>(
        instants(values, zone), convert_numbers(zone_offsets(values, zone), Physical::i64),
        [](Number instant, Number offset) { return floor_divide(instant + floor_modulo(offset, Length), Length); });
}

/// The smallest of days and months in which the unit is counted, and how far each value is into its own.
std::pair<Vector, Vector> counts_and_rests(const Vector& values, const TimeUnit& unit, const TimeZone& zone) {
    const Vector days = local_days(values, zone);
    const Vector day_of_month = unit.months > 0
                                    ? map_values<Day, Day>(days, [](Day day) { return civil_from_days(day).day; })
                                    : Vector::defaults(TypeId::int32, days.size());
    const Vector seconds = map_pairs<Day, Day>(day_of_month, seconds_of_day(values, zone),
                                               [](Day day, Day second) { return day * 86'400 + second; });
    return {day_unit_numbers(days, time_unit(unit.months > 0 ? IntervalUnit::month : IntervalUnit::day)),
            map_pairs<Number, std::uint32_t>(seconds, fractions(values, 9), [](Number second, Number nanosecond) {
                return second << 32 | nanosecond;
            })};
}

/// Takes one from each count whose last unit is not whole, and then counts in runs of `run`.
Vector whole_runs(const Vector& counts, const Vector& rest_gained, Number run) {
    const Vector whole = map_pairs<Number, Number>(counts, rest_gained, [](Number count, Number gained) {
        return count - (count > 0 && gained < 0 ? 1 : 0) + (count < 0 && gained > 0 ? 1 : 0);
    });
    const auto divide = [divider = Divider<std::uint64_t>(run)](Number count) {
        const std::uint64_t sign = count >> 63;
        return (divider.divide((count ^ sign) - sign) ^ sign) - sign;
    };
    return run == 1 ? whole : map_values<Number, Number>(whole, divide);
}

using Measure = Vector (*)(const Vector&, const TimeZone&, const Vector&, const TimeZone&, const TimeUnit&);

Vector boundaries(const Vector& starts, const TimeZone& start_zone, const Vector& ends, const TimeZone& end_zone,
                  const TimeUnit& unit) {
    const auto numbers = [&](const Vector& values, const TimeZone& zone) {
        return keeping_constant(values, [&](const Vector& rows) { return unit_numbers(rows, unit, zone); });
    };
    return differences(numbers(ends, end_zone), numbers(starts, start_zone));
}

/// The start is argument `first`, and the end follows it.
BoundFunction bind_measure(const CallSite& call, Measure measure, const TimeUnit& unit, std::size_t first) {
    call.require(call.size() <= 4 && is_date_or_time(call.type(first)) && is_date_or_time(call.type(first + 1)));
    const auto zone_of = [&](std::size_t index) {
        const TimeZone* named = call.size() == 4 ? call.named_zone(3) : call.type(index).zone();
        return named != nullptr ? named : call.settings().time_zone;
    };
    return {.result = TypeId::int64,
            .kernel = [=, start_zone = zone_of(first), end_zone = zone_of(first + 1)](Arguments arguments,
                                                                                      std::size_t /*rows*/) {
                return measure(arguments[first], *start_zone, arguments[first + 1], *end_zone, unit);
            }};
}

BoundFunction bind_age(const CallSite& call) {
    return call.size() < 3 ? call.bind_as("pg_age") : bind_measure(call, whole_units, unit_argument(call, 0), 1);
}

}  // namespace

Vector unit_numbers(const Vector& values, const TimeUnit& unit, const TimeZone& zone) {
    if (!unit.is_part_of_day()) {
        return day_unit_numbers(local_days(values, zone), unit);
    }
    if (unit.id > IntervalUnit::second) {
        return unit.id == IntervalUnit::hour ? clock_unit_numbers<3600>(values, zone)
                                             : clock_unit_numbers<60>(values, zone);
    }
    const bool has_ticks = values.type().id() == TypeId::date_time64;
    return rescale_ticks(has_ticks ? values : instants(values, zone), values.type().scale(), unit.scale);
}

Vector whole_units(const Vector& starts, const TimeZone& start_zone, const Vector& ends, const TimeZone& end_zone,
                   const TimeUnit& unit) {
    if (!unit.is_part_of_day()) {
        const auto [start_counts, start_rests] = counts_and_rests(starts, unit, start_zone);
        const auto [end_counts, end_rests] = counts_and_rests(ends, unit, end_zone);
        return whole_runs(differences(end_counts, start_counts), differences(end_rests, start_rests),
                          unit.months > 0 ? unit.months : unit.seconds / seconds_per_day);
    }
    const TimeUnit& counted = unit.is_fraction() ? unit : time_unit(IntervalUnit::second);
    const auto rests = [length = static_cast<std::uint32_t>(counted.length())](const Vector& values) {
        return keeping_constant(fractions(values, 9), [=](const Vector& nanoseconds) {
            return map_values<Number, std::uint32_t>(nanoseconds, [=, divider = Divider(length)](std::uint32_t count) {
                return count - divider.divide(count) * length;
            });
        });
    };
    return whole_runs(boundaries(starts, start_zone, ends, end_zone, counted), differences(rests(ends), rests(starts)),
                      unit.length() / counted.length());
}

BoundFunction bind_time_difference(const CallSite& call) {
    const Type& left = call.type(0);
    const Type& right = call.type(1);
    call.require(left.is_date() == right.is_date());
    const unsigned scale = std::max(left.scale(), right.scale());
    const bool has_ticks = left.id() == TypeId::date_time64 || right.id() == TypeId::date_time64;
    const Type common = has_ticks ? Type::date_time64(scale) : left.is_date() ? TypeId::date32 : TypeId::date_time;
    return {.result = has_ticks ? Type::decimal(18, scale) : TypeId::int32,
            .parameters = {common, common},
            .kernel = on_pair([has_ticks](const Vector& later, const Vector& earlier) {
                return has_ticks ? differences(later, earlier)
                                 : map_pairs<std::int32_t, std::uint32_t>(later, earlier, std::minus());
            })};
}

void register_date_difference_functions(FunctionRegistry& registry) {
    registry.add(
        {.name = "dateDiff",
         .aliases = {"date_diff", "timestampDiff", "timestamp_diff"},
         .takes = "unit, start, end[, zone]",
         .summary = "Counts the boundaries of the unit that lie between the two.",
         .example = {"dateDiff('month', toDate('2024-02-29'), toDate('2024-03-01'))", "1"},
         .bind = [](const CallSite& call) { return bind_measure(call, boundaries, unit_argument(call, 0), 1); }});
    registry.add({.name = "age",
                  .takes = "unit, start, end[, zone]",
                  .summary = "Counts the whole units between the two. Without a unit, it is pg_age.",
                  .example = {"age('month', toDate('2024-02-29'), toDate('2024-03-28'))", "0"},
                  .bind = bind_age});
    registry.add({.name = "timeDiff",
                  .takes = "start, end",
                  .summary = "The seconds between the two.",
                  .example = {"timeDiff(toDate('2024-02-29'), toDate('2024-03-01'))", "86400"},
                  .bind = [](const CallSite& call) {
                      call.require_count(2);
                      return bind_measure(call, boundaries, time_unit(IntervalUnit::second), 0);
                  }});
}

}  // namespace howdah
