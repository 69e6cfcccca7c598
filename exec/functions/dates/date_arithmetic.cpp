// Intervals, moving dates and times by them, and the distance between two.
#include "exec/functions/characters.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/dates/time_units.h"
#include "exec/functions/numbers/arithmetic.h"

namespace howdah {
namespace {

using Number = std::int64_t;

Number move_day(Number day, Number count, const TimeUnit& unit) {
    return unit.months > 0 ? add_months(day, count * unit.months) : day + count * (unit.seconds / seconds_per_day);
}

/// Days and longer units keep the time that the clocks show.
Number move_instant(Number instant, Number count, const TimeUnit& unit, const TimeZone& zone) {
    if (unit.is_part_of_day()) {
        return instant + count * unit.seconds;
    }
    const Number local = zone.to_local(instant);
    const Number day = floor_divide(local, seconds_per_day);
    return zone.from_local(local + (move_day(day, count, unit) - day) * seconds_per_day);
}

/// Takes a date or a time and an Int64 count. Date and DateTime wrap around; the wide types stop at their ends.
Kernel moving(const Type& type, const TimeUnit& unit, Number sign, const TimeZone& zone) {
    const auto move = [=, &zone, id = type.id(), ticks = ticks_per_second(type), range = range_of_time(type)](
                          Number value, Number count) -> Number {
        constexpr Number farthest = Number{1} << 38;  // Past every type's range, and short of overflow.
        count = sign * std::clamp(count, -farthest, farthest);
        switch (id) {
            case TypeId::date: return move_day(value, count, unit);
            case TypeId::date32: return std::clamp<Number>(move_day(value, count, unit), first_day, last_day);
            case TypeId::date_time: return move_instant(value, count, unit, zone);
            default: {
                const Number instant = std::clamp(floor_divide(value, ticks), -farthest, farthest);
                const Int128 moved = value + Int128{move_instant(instant, count, unit, zone) - instant} * ticks;
                return static_cast<Number>(std::clamp(moved, range.min, range.max));
            }
        }
    };
    return on_pair([move, physical = type.physical()](const Vector& values, const Vector& counts) {
        return convert_numbers(map_pairs<Number, Number>(convert_numbers(values, Physical::i64), counts, move),
                               physical);
    });
}

BoundFunction bind_move(const CallSite& call, Type type, const TimeUnit& unit, Number sign) {
    if (type.is_string() || (type.id() == TypeId::date32 && unit.is_part_of_day())) {
        type = Type::date_time64(3);
    } else if (type.is_date() && unit.is_part_of_day()) {
        type = TypeId::date_time;
    }
    call.require(is_date_or_time(type));
    return {.result = type,
            .parameters = {type, TypeId::int64},
            .kernel = moving(type, unit, sign, type.zone() != nullptr ? *type.zone() : *call.settings().time_zone)};
}

BindFunction move_by(const TimeUnit& unit, Number sign) {
    return [=](const CallSite& call) {
        call.require(call.size() == 2 && call.type(1).is_number());
        return bind_move(call, call.type(0), unit, sign);
    };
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
                return has_ticks ? map_pairs<Number, std::uint64_t>(later, earlier, std::minus())
                                 : map_pairs<std::int32_t, std::uint32_t>(later, earlier, std::minus());
            })};
}

/// Numbers the units since some fixed time, so that two numbers differ by the boundaries between them.
Vector unit_numbers(const Vector& values, const TimeUnit& unit, const TimeZone& zone) {
    if (unit.is_part_of_day()) {
        return map_values<Number, Number>(instants(values, zone), [&](Number instant) {
            return floor_divide(instant + (zone.offset_at(instant) % unit.seconds + unit.seconds) % unit.seconds,
                                unit.seconds);
        });
    }
    return map_values<Number, std::int32_t>(local_days(values, zone), [&](std::int32_t day) {
        return unit.months > 0                 ? month_number(civil_from_days(day)) / unit.months
               : unit.id == IntervalUnit::week ? floor_divide(day - weekday_of(day), 7)
                                               : day;
    });
}

BoundFunction bind_date_diff(const CallSite& call) {
    call.require(call.size() <= 4 && is_date_or_time(call.type(1)) && is_date_or_time(call.type(2)));
    const auto zone_of = [&](std::size_t index) {
        return call.size() == 3 && call.type(index).zone() != nullptr ? call.type(index).zone() : &call.zone(3);
    };
    const auto count = [unit = unit_argument(call, 0), start_zone = zone_of(1), end_zone = zone_of(2)](
                           Arguments arguments, std::size_t /*rows*/) {
        return map_pairs<Number, Number>(unit_numbers(arguments[2], unit, *end_zone),
                                         unit_numbers(arguments[1], unit, *start_zone), std::minus());
    };
    return {.result = TypeId::int64, .kernel = count};
}

[[gnu::cold]] void add_unit_functions(FunctionRegistry& registry, const TimeUnit& unit, std::string_view next) {
    const std::string plural = ascii_lower(unit.name) + "s";
    const std::string first = "2024-01-31 00:00:00";
    registry.add({.name = fmt::format("toInterval{}", unit.name),
                  .takes = "number",
                  .summary = fmt::format("An interval of that many {}.", plural),
                  .example = {fmt::format("toDateTime('{}') + toInterval{}(1)", first, unit.name), std::string(next)},
                  .bind = [unit](const CallSite& call) {
                      call.require(call.size() == 1 && (call.type(0).is_number() || call.type(0).is_string()));
                      return relabel(TypeId::int64, Type::interval(unit.id));
                  }});
    registry.add({.name = fmt::format("add{}s", unit.name),
                  .takes = "date or time, number",
                  .summary = fmt::format("Adds {}.", plural),
                  .example = {fmt::format("add{}s(toDateTime('{}'), 1)", unit.name, first), std::string(next)},
                  .bind = move_by(unit, 1)});
    registry.add({.name = fmt::format("subtract{}s", unit.name),
                  .takes = "date or time, number",
                  .summary = fmt::format("Subtracts {}.", plural),
                  .example = {fmt::format("subtract{}s(toDateTime('{}'), -1)", unit.name, first), std::string(next)},
                  .bind = move_by(unit, -1)});
}

}  // namespace

BoundFunction bind_time_sum(const CallSite& call, bool subtracts) {
    const bool time_is_first = is_date_or_time(call.type(0));
    if (subtracts && time_is_first && is_date_or_time(call.type(1))) {
        return bind_time_difference(call);
    }
    const Type& time = call.type(time_is_first ? 0 : 1);
    const Type& amount = call.type(time_is_first ? 1 : 0);
    call.require((time_is_first || !subtracts) && (amount.is_number() || amount.id() == TypeId::interval));
    const IntervalUnit plain_unit = time.is_date() ? IntervalUnit::day : IntervalUnit::second;
    BoundFunction function =
        bind_move(call, time, time_unit(amount.is_number() ? plain_unit : amount.interval_unit()), subtracts ? -1 : 1);
    if (!amount.is_number()) {
        function.parameters[1] = amount;
    }
    if (!time_is_first) {
        std::swap(function.parameters[0], function.parameters[1]);
        function.kernel = [move = function.kernel](Arguments arguments, std::size_t rows) {
            return move(std::array{arguments[1], arguments[0]}, rows);
        };
    }
    return function;
}

void register_date_arithmetic_functions(FunctionRegistry& registry) {
    constexpr std::array one_unit_later = {"2024-01-31 00:00:01", "2024-01-31 00:01:00", "2024-01-31 01:00:00",
                                           "2024-02-01 00:00:00", "2024-02-07 00:00:00", "2024-02-29 00:00:00",
                                           "2024-04-30 00:00:00", "2025-01-31 00:00:00"};
    for (std::size_t i = 0; i < time_units.size(); ++i) {
        add_unit_functions(registry, time_units[i], one_unit_later[i]);
    }
    registry.add({.name = "dateDiff",
                  .aliases = {"date_diff", "timestampDiff"},
                  .takes = "unit, start, end[, zone]",
                  .summary = "Counts the boundaries of the unit that lie between the two.",
                  .example = {"dateDiff('month', toDate('2024-02-29'), toDate('2024-03-01'))", "1"},
                  .bind = bind_date_diff});
}

}  // namespace howdah
