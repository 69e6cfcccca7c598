// Conversions from and to dates and times. Each works out Int64 days, seconds or ticks, and then narrows them.
#include "core/interval.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/dates/time_units.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

using Step = std::function<Vector(const Vector&)>;

/// PostgreSQL reads a time that the clocks repeat or skip as the later of its two possible instants.
std::int64_t later_instant(std::int64_t local, const TimeZone& zone) {
    const std::int32_t later_offset = zone.offset_at(local + seconds_per_day);
    const bool is_after_change = zone.offset_at(local - later_offset) == later_offset;
    return local - (is_after_change ? later_offset : zone.offset_at(local - seconds_per_day));
}

/// From instants to what the zone's clocks show, or back.
Vector change_clocks(const Vector& ticks, std::int64_t per_second, const TimeZone& zone, bool to_local) {
    return map_values<std::int64_t, std::int64_t>(ticks, [&](std::int64_t time) {
        const std::int64_t second =
            std::clamp(floor_divide(time, per_second), earliest_day * seconds_per_day, latest_day * seconds_per_day);
        const std::int64_t shift = (to_local ? zone.to_local(second) : later_instant(second, zone)) - second;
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
        return rescale_ticks(ticks, from.scale(), to.scale());
    };
}

/// Int64 ticks, or the nearest to them.
Step ticks_of_number(const Type& from, const Type& to) {
    if (from.is_float()) {
        return [unit = static_cast<double>(ticks_per_second(to))](const Vector& values) {
            return map_values<std::int64_t, double>(convert_numbers(values, Physical::f64), [unit](double seconds) {
                return std::isnan(seconds) ? 0 : std::clamp(scale_float(seconds, unit), -0x1p63, 0x1p63 - 1024);
            });
        };
    }
    if (from.is_integer()) {
        return [scale = to.scale()](const Vector& values) {
            const auto bounded = [](std::uint64_t seconds) { return std::min<std::uint64_t>(seconds, INT64_MAX); };
            const bool may_be_larger = values.type().physical() == Physical::u64;
            return rescale_ticks(may_be_larger ? map_values<std::int64_t, std::uint64_t>(values, bounded)
                                               : convert_numbers(values, Physical::i64),
                                 0, scale);
        };
    }
    return [exact = number_conversion(from, Type::decimal(max_decimal_digits, to.scale()), CastMode::convert, to)](
               const Vector& values) {
        return map_values<std::int64_t, Int128>(
            exact(values), [](Int128 wide) { return std::clamp<Int128>(wide, INT64_MIN, INT64_MAX); });
    };
}

/// A number counts seconds; for a date it counts days, unless it is too large for that.
Step from_number(const Type& from, const Type& to, const TimeZone* zone) {
    if (!to.is_date()) {
        return ticks_of_number(from, to);
    }
    return [zone, numbers = ticks_of_number(from, to),
            most_days = static_cast<std::int64_t>(range_of_time(to).max)](const Vector& values) {
        return map_values<std::int64_t, std::int64_t>(numbers(values), [=](std::int64_t number) {
            return number > most_days ? zone->to_local(std::min(number, INT64_MAX / 2)) / seconds_per_day : number;
        });
    };
}

enum class OutOfRange : std::uint8_t { fail, wrap, clamp };

Vector narrow(const Vector& original, const Vector& wide, const Type& to, OutOfRange out_of_range) {
    if (out_of_range == OutOfRange::wrap) {
        return convert_numbers(wide, to.physical());
    }
    if (out_of_range == OutOfRange::fail) {
        const std::span values(wide.values<std::int64_t>(), wide.is_constant() ? 1 : wide.size());
        const auto is_outside = [least = static_cast<std::int64_t>(range_of_time(to).min),
                                 most = static_cast<std::int64_t>(range_of_time(to).max)](std::int64_t value) {
            return value < least || value > most;
        };
        if (std::ranges::count_if(values, is_outside) > 0) {
            fail_to_fit(original, std::ranges::find_if(values, is_outside) - values.begin(), to);
        }
        return convert_numbers(wide, to.physical());
    }
    return clamp_to(wide, to);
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
    if (from.id() == to.id() && from.scale() == to.scale() && !changes_clocks &&
        !(from.is_date() && from.has_flavour() && !to.has_flavour())) {
        return Conversion{.is_monotonic = true};
    }
    if (to.is_date() && (from.id() == TypeId::date || from.id() == TypeId::date_time) &&
        (mode == CastMode::convert || zone.is_utc())) {
        const auto days = [to, &zone](const Vector& values) {
            return to.id() == TypeId::date ? clamp_to(local_days(values, zone), to) : local_days(values, zone);
        };
        return Conversion{.apply = days, .is_monotonic = keeps_order_of_days(from, zone)};
    }
    if (to.id() == TypeId::date_time && from.is_integer() && !from.is_signed() && width_of(from) <= width_of(to)) {
        return number_conversion(from, TypeId::uint32, mode, to);
    }
    const bool may_wrap =
        to.id() != TypeId::date_time64 && !from.is_number() && !(to.is_date() && from.id() == TypeId::date_time);
    const OutOfRange out_of_range = mode == CastMode::assign ? OutOfRange::fail
                                    : may_wrap               ? OutOfRange::wrap
                                                             : OutOfRange::clamp;
    const Step widen = from.is_number() ? from_number(from, to, &zone) : from_time(from, to, &zone);
    return Conversion{.apply = [=](const Vector& values) { return narrow(values, widen(values), to, out_of_range); },
                      .may_throw = mode == CastMode::assign || from.is_decimal() || from.is_wide_integer(),
                      .is_monotonic = !from.is_number() &&
                                      (out_of_range != OutOfRange::wrap || to.id() == TypeId::date32) &&
                                      !changes_clocks && (!to.is_date() || keeps_order_of_days(from, zone))};
}

std::optional<Conversion> interval_conversion(const Type& from, const Type& to) {
    if (from.id() == TypeId::interval && to.id() == TypeId::interval) {
        const TimeUnit& given = time_unit(from.interval_unit());
        const TimeUnit& wanted = time_unit(to.interval_unit());
        if ((given.months > 0) != (wanted.months > 0)) {
            return std::nullopt;
        }
        const auto convert = [to, times = given.length(), divisor = wanted.length()](const Vector& counts) {
            return generate<std::int64_t>(counts.size(), [&, rows = Rows<std::int64_t>(counts)](std::size_t row) {
                const Int128 count = Int128{rows[row]} * times / divisor;
                if (!range_of(Physical::i64)->contains(count)) {
                    fail_to_fit(counts, row, to);
                }
                return count;
            });
        };
        return Conversion{.apply = convert, .may_throw = true, .is_monotonic = true};
    }
    if (from.id() != TypeId::interval && from.id() != TypeId::time) {
        return std::nullopt;
    }
    const auto pack = [from](std::int64_t count) {
        return (from.id() == TypeId::time ? Interval{.microseconds = count} : Interval::of(count, from.interval_unit()))
            .pack();
    };
    return Conversion{
        .apply = [pack](const Vector& counts) { return map_values<Int128, std::int64_t>(counts, std::cref(pack)); },
        .may_throw = true};
}

}  // namespace howdah
