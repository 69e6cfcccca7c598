// Times within the range of DateTime, as nearly all are, take 32-bit arithmetic, which vectorises.
#include "exec/functions/dates/local_time.h"

#include <map>
#include <mutex>

#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/zone_table.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

using Day = std::int32_t;
using Seconds = std::int64_t;

constexpr std::uint32_t day_length = seconds_per_day;

bool is_set_back_past_midnight(const TimeZone& zone) {
    for (Seconds change = zone.period_at(first_day * seconds_per_day).end; change < last_day * seconds_per_day;
         change = zone.period_at(change).end) {
        if (floor_divide(zone.to_local(change), seconds_per_day) <
            floor_divide(zone.to_local(change - 1), seconds_per_day)) {
            return true;
        }
    }
    return false;
}

Vector same_offset(std::int32_t offset, std::size_t rows) {
    return Vector::constant(TypeId::int32, Value::integer(offset), rows);
}

/// Of `narrowest_instants`.
Vector offsets_at(const Vector& times, const TimeZone& zone) {
    if (zone.is_utc()) {
        return same_offset(0, times.size());
    }
    if (times.type().physical() == Physical::u32 && times.size() > 1 && times.is_flat()) {
        std::uint32_t earliest = UINT32_MAX;
        std::uint32_t latest = 0;
        for (const std::uint32_t time : std::span(times.values<std::uint32_t>(), times.size())) {
            earliest = std::min(earliest, time);
            latest = std::max(latest, time);
        }
        if (const TimeZone::Period period = zone.period_at(earliest); latest < period.end) {
            return same_offset(period.offset, times.size());
        }
        if (const ZoneTable* table = ZoneTable::of(zone)) {
            return map_values<std::int32_t, std::uint32_t>(times,
                                                           [table](auto time) { return table->offset_at(time); });
        }
    }
    return map_values<std::int32_t, Seconds>(convert_numbers(times, Physical::i64),
                                             [&](Seconds time) { return zone.offset_at(time); });
}

Vector add_offsets(const Vector& times, const TimeZone& zone) {
    return map_pairs<Seconds, Seconds>(convert_numbers(times, Physical::i64),
                                       convert_numbers(offsets_at(times, zone), Physical::i64), std::plus());
}

/// Calls `use(day, second_of_day)` for what the zone's clocks show at each time.
template <typename Result, typename Use>
Vector map_local_times(const Vector& values, const TimeZone& zone, Use use) {
    const Vector times = narrowest_instants(values, zone);
    if (times.type().physical() != Physical::u32) {
        return map_values<Result, Seconds>(add_offsets(times, zone), [=](Seconds local) {
            return use(std::clamp<Seconds>(floor_divide(local, seconds_per_day), earliest_day - 1, latest_day + 1),
                       floor_modulo(local, seconds_per_day));
        });
    }
    if (zone.is_utc()) {
        return map_values<Result, std::uint32_t>(
            times, [=](std::uint32_t time) { return use(time / day_length, time % day_length); });
    }
    return map_pairs<Result, std::uint32_t>(
        times, offsets_at(times, zone), [=](std::uint32_t time, std::uint32_t offset) {
            const std::uint32_t since_yesterday = time % day_length + day_length + offset;
            const std::uint32_t days =
                (since_yesterday >= day_length ? 1 : 0) + (since_yesterday >= 2 * day_length ? 1 : 0);
            return use(time / day_length + days - 1, since_yesterday - days * day_length);
        });
}

/// Months are at most 10,000 years.
[[gnu::always_inline]] inline Day day_months_later(Day day, std::int32_t months) {
    const CivilDate date = civil_from_days(std::max(std::min(day, latest_day), earliest_day));
    const std::uint32_t number = std::max(std::min(month_number(date) + months, 9999 * 12 + 11), 0);
    const auto year = static_cast<int>(number / 12);
    const auto month = static_cast<int>(number % 12 + 1);
    return days_from_civil({year, month, std::min(date.day, month_length(year, month))});
}

}  // namespace

bool keeps_order_of_days(const Type& type, const TimeZone& zone) {
    if (type.is_date() || zone.is_utc()) {
        return true;
    }
    static std::mutex mutex;
    static std::map<const TimeZone*, bool> verdicts;
    const std::scoped_lock lock(mutex);
    if (!verdicts.contains(&zone)) {
        verdicts[&zone] = !is_set_back_past_midnight(zone);
    }
    return verdicts[&zone];
}

IntegerRange range_of_time(const Type& type) {
    if (type.id() == TypeId::date32) {
        return type.has_flavour() ? IntegerRange{days_from_civil({1, 1, 1}), latest_day}
                                  : IntegerRange{first_day, last_day};
    }
    if (type.id() != TypeId::date_time64) {
        return *range_of(type.physical());
    }
    const Int128 ticks_per_day = Int128{seconds_per_day} * ticks_per_second(type);
    return {std::max<Int128>(earliest_day * ticks_per_day, INT64_MIN + 1),
            std::min<Int128>((latest_day + 1) * ticks_per_day - 1, INT64_MAX - 1)};
}

std::int64_t add_months(std::int64_t day, std::int64_t months) {
    return day_months_later(static_cast<Day>(std::clamp<std::int64_t>(day, earliest_day, latest_day)),
                            static_cast<std::int32_t>(std::clamp<std::int64_t>(months, -120'000, 120'000)));
}

Vector add_months(const Vector& days, const Vector& months) {
    return map_pairs<Day, Day>(days, months, [](Day day, std::int32_t count) __attribute__((always_inline)) {
        return day_months_later(day, std::clamp(count, -120'000, 120'000));
    });
}

Vector local_days(const Vector& values, const TimeZone& zone) {
    if (values.type().is_date()) {
        return convert_numbers(values, Physical::i32);
    }
    return map_local_times<Day>(values, zone, [](auto day, auto /*second*/) { return day; });
}

Vector seconds_of_day(const Vector& values, const TimeZone& zone) {
    if (values.type().is_date()) {
        return Vector::defaults(TypeId::uint32, values.size());
    }
    return map_local_times<std::uint32_t>(values, zone, [](auto /*day*/, auto second) { return second; });
}

Vector fractions(const Vector& values, unsigned scale) {
    if (values.type().scale() == 0) {
        return Vector::defaults(TypeId::uint32, values.size());
    }
    const auto rest = [ticks = ticks_per_second(values.type())](std::uint64_t time, std::uint64_t second) {
        return time - second * ticks;
    };
    const Vector own = map_pairs<Seconds, std::uint64_t>(values, rescale_ticks(values, values.type().scale(), 0), rest);
    return convert_numbers(rescale_ticks(own, values.type().scale(), scale), Physical::u32);
}

Vector narrowest_instants(const Vector& values, const TimeZone& zone) {
    if (values.type().id() == TypeId::date_time) {
        return values;
    }
    const Vector wide = instants(values, zone).flatten();
    std::uint64_t all_bits = 0;
    for (const Seconds instant : std::span(wide.values<Seconds>(), wide.size())) {
        all_bits |= instant;
    }
    return all_bits <= UINT32_MAX ? convert_numbers(wide, Physical::u32) : wide;
}

bool offsets_divide_by(const TimeZone& zone, std::int64_t seconds) {
    const ZoneTable* table = zone.is_utc() ? nullptr : ZoneTable::of(zone);
    return zone.is_utc() || (table != nullptr && table->granularity() % seconds == 0);
}

std::optional<Vector> near_midnights(const Vector& days, const TimeZone& zone) {
    const ZoneTable* table = days.is_flat() && days.size() > 1 ? ZoneTable::of(zone) : nullptr;
    const auto is_far = [&](std::uint32_t day) { return day == 0 || day >= table->midnights().size(); };
    if (table == nullptr || std::ranges::count_if(std::span(days.values<std::uint32_t>(), days.size()), is_far) > 0) {
        return std::nullopt;
    }
    return map_values<std::uint32_t, Day>(days,
                                          [midnights = table->midnights().data()](Day day) { return midnights[day]; });
}

Vector zone_offsets(const Vector& values, const TimeZone& zone) {
    return offsets_at(narrowest_instants(values, zone), zone);
}

Vector local_seconds(const Vector& values, const TimeZone& zone) {
    if (values.type().is_date()) {
        return map_values<Seconds, Day>(local_days(values, zone), [](Day day) { return day * seconds_per_day; });
    }
    return zone.is_utc() ? instants(values, zone) : add_offsets(narrowest_instants(values, zone), zone);
}

Vector instants_of_local(const Vector& local, const TimeZone& zone) {
    if (zone.is_utc()) {
        return local;
    }
    if (const ZoneTable* table = local.size() > 1 ? ZoneTable::of(zone) : nullptr) {
        return map_values<Seconds, Seconds>(local, [table](Seconds time) { return table->from_local(time); });
    }
    return map_values<Seconds, Seconds>(local, [&](Seconds time) { return zone.from_local(time); });
}

Vector instants(const Vector& values, const TimeZone& zone) {
    if (values.type().is_date()) {
        if (zone.is_utc()) {
            return local_seconds(values, zone);
        }
        const std::optional<Vector> near = near_midnights(local_days(values, zone), zone);
        const auto start = [&](Seconds midnight) { return start_instant(zone, midnight); };
        return near ? convert_numbers(*near, Physical::i64)
                    : map_values<Seconds, Seconds>(local_seconds(values, zone), start);
    }
    if (values.type().id() == TypeId::date_time) {
        return convert_numbers(values, Physical::i64);
    }
    if (values.type().scale() > 0) {
        return rescale_ticks(values, values.type().scale(), 0);
    }
    // The clamp only keeps later arithmetic from overflowing, whatever lies under a NULL.
    return map_values<Seconds, Seconds>(values, [](Seconds time) { return std::clamp(time, -(1L << 60), 1L << 60); });
}

Vector rescale_ticks(const Vector& ticks, unsigned from_scale, unsigned to_scale) {
    if (from_scale == to_scale) {
        return ticks;
    }
    const auto divide_by = [&](auto divisor) {
        return map_values<Seconds, Seconds>(ticks, [=](Seconds time) {
            const Seconds sign = time >> 63;  // The complement of a negative number rounds the other way.
            return static_cast<std::uint64_t>(time ^ sign) / divisor ^ sign;
        });
    };
    switch (static_cast<int>(from_scale - to_scale)) {
        case 3: return divide_by(std::integral_constant<std::uint64_t, 1'000>());
        case 6: return divide_by(std::integral_constant<std::uint64_t, 1'000'000>());
        case 9: return divide_by(std::integral_constant<std::uint64_t, 1'000'000'000>());
        default: break;
    }
    if (from_scale > to_scale) {
        return divide_by(static_cast<std::uint64_t>(power_of_ten(from_scale - to_scale)));
    }
    return map_values<Seconds, Seconds>(
        ticks, [factor = static_cast<Seconds>(power_of_ten(to_scale - from_scale))](Seconds time) {
            Seconds product = 0;
            return __builtin_mul_overflow(time, factor, &product) ? (time < 0 ? INT64_MIN : INT64_MAX) : product;
        });
}

Vector clamp_to(const Vector& numbers, const Type& type) {
    const IntegerRange range = range_of_time(type);
    if (numbers.type().physical() == Physical::i32 && type.id() == TypeId::date) {
        return map_values<std::uint16_t, Day>(numbers, [](Day day) { return std::clamp<Day>(day, 0, UINT16_MAX); });
    }
    const auto clamp = [least = static_cast<Seconds>(range.min), most = static_cast<Seconds>(range.max)](
                           Seconds number) { return std::clamp(number, least, most); };
    return convert_numbers(map_values<Seconds, Seconds>(convert_numbers(numbers, Physical::i64), clamp),
                           type.physical());
}

Type in_zone(const Type& type, const TimeZone* zone) {
    if (!type.is_date_time() || type.zone() == zone) {
        return type;
    }
    return type.id() == TypeId::date_time ? Type::date_time(zone) : Type::date_time64(type.scale(), zone);
}

}  // namespace howdah
