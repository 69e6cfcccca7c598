// ClickHouse's intervals, and moving dates and times by them.
#include "exec/functions/dates/date_arithmetic.h"

#include "core/ascii.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/families.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/numbers/arithmetic.h"

namespace howdah {
namespace {

using Number = std::int64_t;

/// `values + counts * step`, in 32 bits.
Vector add_wrapping(const Vector& values, const Vector& counts, std::uint32_t step) {
    const Vector sums = map_pairs<std::uint32_t, std::uint32_t>(
        convert_numbers(values, Physical::u32), convert_numbers(counts, Physical::u32),
        [step](auto value, auto count) { return value + count * step; });
    return convert_numbers(sums, values.type().physical());
}

/// `times + counts * step`, for a DateTime64.
Vector add_saturating(const Vector& times, const Vector& counts, Number step) {
    const IntegerRange range = range_of_time(times.type());
    return map_pairs<Number, Number>(
        times, counts,
        [step, least = static_cast<Number>(range.min), most = static_cast<Number>(range.max)](Number time,
                                                                                              Number count) {
            Number moved = 0;
            if (__builtin_mul_overflow(count, step, &moved) || __builtin_add_overflow(time, moved, &moved))
                [[unlikely]] {
                return static_cast<Number>(std::clamp<Int128>(time + Int128{count} * step, least, most));
            }
            return std::clamp(moved, least, most);
        });
}

/// Int32 days, by days or a longer unit.
Vector move_days(const Vector& days, const Vector& counts, const TimeUnit& unit) {
    const auto steps = [step = unit.months > 0 ? unit.months : unit.seconds / seconds_per_day](Number count) {
        constexpr Number farthest = 1 << 24;  // Past every type's range, and short of overflow.
        return std::clamp(count, -farthest, farthest) * step;
    };
    const Vector distances =
        counts.is_constant()
            ? Vector::constant(TypeId::int32, Value::integer(steps(*counts.values<Number>())), counts.size())
            : map_values<std::int32_t, Number>(counts, steps);
    return unit.months > 0 ? add_months(days, distances) : add_wrapping(days, distances, 1);
}

/// The type that holds a value of `type` once it has moved by the unit.
Type moved_type(const CallSite& call, const Type& type, const TimeUnit& unit) {
    if (type.is_string()) {
        return Type::date_time64(std::max(unit.scale, 3U));
    }
    call.require(type.is_date_time() || (type.is_date() && !unit.is_fraction()));
    if (type.is_date() && unit.is_part_of_day()) {
        return type.id() == TypeId::date ? TypeId::date_time : Type::date_time64(3);
    }
    return unit.scale > type.scale() ? Type::date_time64(unit.scale, type.zone()) : type;
}

Vector negated_counts(const Vector& counts) {
    const auto negate = [](Number count) { return -std::max(count, -INT64_MAX); };
    return counts.is_constant()
               ? Vector::constant(TypeId::int64, Value::integer(negate(*counts.values<Number>())), counts.size())
               : map_values<Number, Number>(counts, negate);
}

/// Takes a value of `type` and an Int64 count.
BoundFunction bind_move(const CallSite& call, const Type& type, const TimeUnit& unit, bool subtracts) {
    const TimeZone* zone = type.zone() != nullptr ? type.zone() : call.settings().time_zone;
    return {.result = type,
            .parameters = {type, TypeId::int64},
            .kernel = on_pair([=](const Vector& values, const Vector& counts) {
                return move_times(values, subtracts ? negated_counts(counts) : counts, unit, *zone);
            })};
}

BindFunction move_by(const TimeUnit& unit, bool subtracts) {
    return [=](const CallSite& call) {
        call.require(call.size() <= (call.type(0).is_date() ? 2 : 3) && call.type(1).is_number());
        return bind_move(call, in_zone(moved_type(call, call.type(0), unit), call.named_zone(2)), unit, subtracts);
    };
}

bool is_plain_interval(const Type& type) {
    return type.id() == TypeId::interval;
}

/// An interval, or a tuple of them.
bool is_span(const Type& type) {
    return is_plain_interval(type) || (!type.fields().empty() && std::ranges::all_of(type.fields(), is_plain_interval));
}

std::vector<Type> intervals_in(const Type& span) {
    return is_plain_interval(span) ? std::vector{span} : std::vector(span.fields().begin(), span.fields().end());
}

Vector interval_at(const Vector& spans, std::size_t index) {
    return is_plain_interval(spans.type()) ? spans : field_of(spans, index);
}

BoundFunction bind_move_by_each(const CallSite& call, std::size_t time_index, bool subtracts) {
    std::vector<InnerCall> moves;
    Type result = call.type(time_index);
    for (const Type& interval : call.type(1 - time_index).fields()) {
        result = moves
                     .emplace_back(subtracts ? "minus" : "plus", std::vector<Argument>{{result}, {interval}},
                                   call.settings())
                     .result();
    }
    const auto move = [moves, time_index](Arguments arguments, std::size_t /*rows*/) {
        Vector times = arguments[time_index];
        for (std::size_t i = 0; i < moves.size(); ++i) {
            times = moves[i]({times, field_of(arguments[1 - time_index], i)});
        }
        return times;
    };
    return {.result = result, .kernel = move, .may_throw = std::ranges::any_of(moves, &InnerCall::may_throw)};
}

/// The intervals of both arguments in one tuple. Neighbours of one unit are added up.
BoundFunction bind_joined_intervals(const CallSite& call, bool subtracts) {
    call.require(call.size() == 2 && is_span(call.type(0)) && is_plain_interval(call.type(1)));
    std::vector<Type> types = intervals_in(call.type(0));
    const std::size_t given = types.size();
    if (types.back() != call.type(1)) {
        types.push_back(call.type(1));
    }
    const Type result = types.size() == 1 && is_plain_interval(call.type(0)) ? types[0] : Type::tuple(types);
    const auto join = [=](const Vector& left, const Vector& right) {
        std::vector<Vector> fields;
        fields.reserve(given);
        for (std::size_t i = 0; i < given; ++i) {
            fields.push_back(interval_at(left, i).flatten());
        }
        Vector last = (subtracts ? negated_counts(right) : right).flatten();
        if (types.size() == given) {
            last = map_pairs<Number, std::uint64_t>(fields.back(), last, std::plus());
            fields.pop_back();
        }
        fields.push_back(last.with_type(types.back()));
        return is_plain_interval(result) ? fields[0] : Vector::from_fields(result, left.size(), std::move(fields));
    };
    return {.result = result, .kernel = on_pair(join)};
}

BoundFunction bind_to_interval(const CallSite& call, const TimeUnit& unit) {
    const Type& given = call.type(0);
    const Type result = Type::interval(unit.id);
    call.require(given.is_number() || given.is_string() || is_plain_interval(given));
    return relabel(is_plain_interval(given) ? result : TypeId::int64, result);
}

template <bool Subtracts>
BoundFunction bind_add_span(const CallSite& call) {
    call.require(call.size() == 2 && (is_date_or_time(call.type(0)) || call.type(0).is_string()) &&
                 (is_span(call.type(1)) || is_interval(call.type(1))));
    return call.bind_as(Subtracts ? "minus" : "plus");
}

[[gnu::cold]] void add_unit_functions(FunctionRegistry& registry, const TimeUnit& unit, const std::string& next) {
    const std::string plural = ascii_lower(unit.name) + "s";
    const std::string first = "toDateTime('2024-01-31 00:00:00')";
    registry.add({.name = fmt::format("toInterval{}", unit.name),
                  .takes = "number",
                  .summary = fmt::format("An interval of that many {}.", plural),
                  .example = {fmt::format("{} + toInterval{}(1)", first, unit.name), next},
                  .bind = [unit](const CallSite& call) {
                      call.require_count(1);
                      return bind_to_interval(call, unit);
                  }});
    registry.add({.name = fmt::format("add{}s", unit.name),
                  .takes = "date or time, number[, zone]",
                  .summary = fmt::format("Adds {}.", plural),
                  .example = {fmt::format("add{}s({}, 1)", unit.name, first), next},
                  .bind = move_by(unit, false)});
    registry.add({.name = fmt::format("subtract{}s", unit.name),
                  .takes = "date or time, number[, zone]",
                  .summary = fmt::format("Subtracts {}.", plural),
                  .example = {fmt::format("subtract{}s({}, -1)", unit.name, first), next},
                  .bind = move_by(unit, true)});
}

}  // namespace

Vector move_times(const Vector& values, const Vector& counts, const TimeUnit& unit, const TimeZone& zone) {
    const Type& type = values.type();
    if (type.is_date()) {
        return convert_numbers(move_days(local_days(values, zone), counts, unit), type.physical());
    }
    const auto add = [&](const Vector& steps, Number ticks) {
        return type.id() == TypeId::date_time ? add_wrapping(values, steps, ticks)
                                              : add_saturating(values, steps, ticks);
    };
    if (unit.is_part_of_day() || (unit.months == 0 && zone.is_utc())) {
        return add(counts, unit.ticks(type.scale()));
    }
    const Vector local =
        map_pairs<Number, std::int32_t>(move_days(local_days(values, zone), counts, unit), seconds_of_day(values, zone),
                                        [](Number day, Number second) { return day * seconds_per_day + second; });
    const Vector moved = instants_of_local(local, zone);
    if (type.id() == TypeId::date_time) {
        return convert_numbers(moved, Physical::u32);
    }
    return add(map_pairs<Number, Number>(moved, instants(values, zone), std::minus()), ticks_per_second(type));
}

std::optional<BoundFunction> bind_interval_sum(const CallSite& call, bool subtracts) {
    if (is_span(call.type(0)) && is_plain_interval(call.type(1))) {
        // Drivers can read one of PostgreSQL's intervals, and not a tuple.
        const bool is_left_to_postgres =
            call.settings().postgres_manners && is_plain_interval(call.type(0)) && call.type(0) != call.type(1);
        return is_left_to_postgres ? std::nullopt : std::optional(bind_joined_intervals(call, subtracts));
    }
    const std::size_t time_index = is_span(call.type(1)) || subtracts ? 0 : 1;
    const Type& time = call.type(time_index);
    const Type& span = call.type(1 - time_index);
    const bool is_text =
        time.is_string() && !(call.is_constant(time_index) && parse_interval(call.constant_string(time_index)));
    if (!is_span(span) || !(is_date_or_time(time) || is_text)) {
        return std::nullopt;
    }
    return is_plain_interval(span) ? bind_time_sum(call, subtracts) : bind_move_by_each(call, time_index, subtracts);
}

BoundFunction bind_time_sum(const CallSite& call, bool subtracts) {
    const bool time_is_first = is_date_or_time(call.type(0)) || call.type(0).is_string();
    if (subtracts && is_date_or_time(call.type(0)) && is_date_or_time(call.type(1))) {
        return bind_time_difference(call);
    }
    const Type& time = call.type(time_is_first ? 0 : 1);
    const Type& amount = call.type(time_is_first ? 1 : 0);
    call.require((time_is_first || !subtracts) && (amount.is_number() || is_plain_interval(amount)));
    const IntervalUnit plain_unit = time.is_date() ? IntervalUnit::day : IntervalUnit::second;
    const TimeUnit& unit = time_unit(amount.is_number() ? plain_unit : amount.interval_unit());
    BoundFunction function = bind_move(call, moved_type(call, time, unit), unit, subtracts);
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
    constexpr std::array one_unit_later = {
        "2024-01-31 00:00:00.000000001", "2024-01-31 00:00:00.000001", "2024-01-31 00:00:00.001", "2024-01-31 00:00:01",
        "2024-01-31 00:01:00",           "2024-01-31 01:00:00",        "2024-02-01 00:00:00",     "2024-02-07 00:00:00",
        "2024-02-29 00:00:00",           "2024-04-30 00:00:00",        "2025-01-31 00:00:00"};
    for (std::size_t i = 0; i < time_units.size(); ++i) {
        add_unit_functions(registry, time_units[i], one_unit_later[i]);
    }
    registry.add({.name = "toInterval",
                  .takes = "number, unit",
                  .summary = "An interval of the unit that is named.",
                  .example = {"toDate('2024-02-28') + toInterval(1, 'day')", "2024-02-29"},
                  .bind = [](const CallSite& call) {
                      call.require_count(2);
                      return bind_to_interval(call, unit_argument(call, 1));
                  }});
    registry.add({.name = "addDate",
                  .aliases = {"addTupleOfIntervals"},
                  .takes = "date or time, interval or tuple of intervals",
                  .summary = "Adds each interval in turn.",
                  .example = {"addDate(toDate('2024-01-30'), (INTERVAL 1 DAY, INTERVAL 1 MONTH))", "2024-02-29"},
                  .bind = bind_add_span<false>});
    registry.add({.name = "subDate",
                  .aliases = {"subtractTupleOfIntervals"},
                  .takes = "date or time, interval or tuple of intervals",
                  .summary = "Subtracts each interval in turn.",
                  .example = {"subDate(toDate('2024-03-01'), INTERVAL 1 DAY)", "2024-02-29"},
                  .bind = bind_add_span<true>});
    registry.add({.name = "addInterval",
                  .takes = "interval or tuple of intervals, interval",
                  .summary = "Joins intervals in a tuple, and adds up neighbours of one unit.",
                  .example = {"addInterval(INTERVAL 1 DAY, INTERVAL 2 MONTH)", "(1,2)"},
                  .bind = [](const CallSite& call) { return bind_joined_intervals(call, false); }});
    registry.add({.name = "subtractInterval",
                  .takes = "interval or tuple of intervals, interval",
                  .summary = "As addInterval, with the second negated.",
                  .example = {"subtractInterval(INTERVAL 1 DAY, INTERVAL 2 MONTH)", "(1,-2)"},
                  .bind = [](const CallSite& call) { return bind_joined_intervals(call, true); }});
}

}  // namespace howdah
