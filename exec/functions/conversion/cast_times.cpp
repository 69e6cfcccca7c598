// Conversions from and to dates and times. Each works out Int64 days, seconds or ticks, and then narrows them.
#include "core/interval.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

using Step = std::function<Vector(const Vector&)>;

std::int64_t saturating_multiply(std::int64_t value, std::int64_t factor) {
    std::int64_t product = 0;
    return __builtin_mul_overflow(value, factor, &product) ? (value < 0 ? INT64_MIN : INT64_MAX) : product;
}

Vector rescale(const Vector& ticks, std::int64_t from_per_second, std::int64_t to_per_second) {
    if (from_per_second > to_per_second) {
        const std::int64_t divisor = from_per_second / to_per_second;
        return map_values<std::int64_t, std::int64_t>(ticks,
                                                      [=](std::int64_t time) { return floor_divide(time, divisor); });
    }
    const std::int64_t factor = to_per_second / from_per_second;
    return map_values<std::int64_t, std::int64_t>(ticks,
                                                  [=](std::int64_t time) { return saturating_multiply(time, factor); });
}

/// From instants to what the zone's clocks show, or back.
Vector change_clocks(const Vector& ticks, std::int64_t per_second, const TimeZone& zone, bool to_local) {
    return map_values<std::int64_t, std::int64_t>(ticks, [&](std::int64_t time) {
        const std::int64_t second =
            std::clamp(floor_divide(time, per_second), first_day * seconds_per_day, last_day * seconds_per_day);
        const std::int64_t shift = (to_local ? zone.to_local(second) : zone.from_local(second)) - second;
        return static_cast<std::uint64_t>(time) + shift * per_second;
    });
}

Step from_time(const Type& from, const Type& to, const TimeZone* zone) {
    if (to.is_date()) {
        return [zone](const Vector& values) { return convert_numbers(local_days(values, *zone), Physical::i64); };
    }
    return [=](const Vector& values) {
        Vector ticks = from.id() == TypeId::date_time64 ? values : instants(values, *zone);
        if (from.is_date_time() && from.is_timestamp() != to.is_timestamp() && !zone->is_utc()) {
            ticks = change_clocks(ticks, ticks_per_second(from), *zone, to.is_timestamp());
        }
        return rescale(ticks, ticks_per_second(from), ticks_per_second(to));
    };
}

/// A number counts seconds; for a date it counts days, unless it is too large for that.
Step from_number(const Type& from, const Type& to, const TimeZone* zone) {
    const Conversion to_ticks =
        number_conversion(from, Type::decimal(max_decimal_digits, to.scale()), CastMode::convert, to);
    const auto most_days = static_cast<std::int64_t>(range_of_time(to).max);
    return [=, is_date = to.is_date()](const Vector& values) {
        return map_values<std::int64_t, Int128>(to_ticks(values), [&](Int128 wide) {
            const auto number = static_cast<std::int64_t>(std::clamp<Int128>(wide, INT64_MIN, INT64_MAX));
            const bool is_instant = is_date && number > most_days;
            return is_instant ? zone->to_local(std::min(number, INT64_MAX / 2)) / seconds_per_day : number;
        });
    };
}

enum class OutOfRange : std::uint8_t { fail, wrap, clamp };

Vector narrow(const Vector& original, const Vector& wide, const Type& to, OutOfRange out_of_range) {
    if (out_of_range == OutOfRange::wrap) {
        return convert_numbers(wide, to.physical());
    }
    const auto least = static_cast<std::int64_t>(range_of_time(to).min);
    const auto most = static_cast<std::int64_t>(range_of_time(to).max);
    const Vector fitted = generate<std::int64_t>(wide.size(), [&, rows = Rows<std::int64_t>(wide)](std::size_t row) {
        if (out_of_range == OutOfRange::fail && (rows[row] < least || rows[row] > most)) {
            fail_to_fit(original, row, to);
        }
        return std::clamp(rows[row], least, most);
    });
    return convert_numbers(fitted, to.physical());
}

}  // namespace

std::optional<Conversion> time_conversion(const Type& from, const Type& to, CastMode mode, const TimeZone& zone) {
    if (to.is_number()) {
        return number_conversion(*number_behind(from), to, mode, to);
    }
    if (to.id() == TypeId::time && from.is_date_time()) {
        const auto time_of_day = [](const Vector& local) {
            return map_values<std::int64_t, std::int64_t>(local, [](std::int64_t time) {
                return (time % microseconds_per_day + microseconds_per_day) % microseconds_per_day;
            });
        };
        return chain({.apply = from_time(from, Type::timestamp(), &zone)}, {.apply = time_of_day});
    }
    if (!is_date_or_time(to) || !(is_date_or_time(from) || from.is_number())) {
        return std::nullopt;
    }
    const bool changes_clocks =
        from.is_date_time() && to.is_date_time() && from.is_timestamp() != to.is_timestamp() && !zone.is_utc();
    if (from.id() == to.id() && from.scale() == to.scale() && !changes_clocks) {
        return Conversion{.is_monotonic = true};
    }
    if (to.is_date() && (from.id() == TypeId::date || from.id() == TypeId::date_time) && zone.is_utc()) {
        const auto days = [to = to.physical()](const Vector& values) {
            return convert_numbers(local_days(values, TimeZone::utc()), to);
        };
        return Conversion{.apply = days, .is_monotonic = true};
    }
    const bool is_narrow = to.id() == TypeId::date || to.id() == TypeId::date_time;
    const bool may_wrap = is_narrow && !from.is_number() && !(to.is_date() && from.id() == TypeId::date_time);
    const OutOfRange out_of_range = mode == CastMode::assign ? OutOfRange::fail
                                    : may_wrap               ? OutOfRange::wrap
                                                             : OutOfRange::clamp;
    const Step widen = from.is_number() ? from_number(from, to, &zone) : from_time(from, to, &zone);
    return Conversion{.apply = [=](const Vector& values) { return narrow(values, widen(values), to, out_of_range); },
                      .may_throw = mode == CastMode::assign || from.is_number(),
                      .is_monotonic = !from.is_number() && out_of_range != OutOfRange::wrap && !changes_clocks &&
                                      (!to.is_date() || keeps_order_of_days(from, zone))};
}

std::optional<Conversion> interval_conversion(const Type& from) {
    if (from.id() != TypeId::interval && from.id() != TypeId::time) {
        return std::nullopt;
    }
    const auto pack = [from](std::int64_t count) {
        return (from.id() == TypeId::time ? Interval{.microseconds = count} : Interval::of(count, from.interval_unit()))
            .pack();
    };
    return Conversion{.apply = [pack](const Vector& counts) { return map_values<Int128, std::int64_t>(counts, pack); },
                      .may_throw = true};
}

}  // namespace howdah
