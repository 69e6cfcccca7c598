// Dates and times as counts since an epoch, and back.
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/date_arithmetic.h"
#include "exec/functions/dates/families.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

using Number = std::int64_t;

constexpr std::int32_t modified_julian_epoch = days_from_civil({1858, 11, 17});

BoundFunction bind_unix_timestamp(const CallSite& call) {
    call.require(call.size() <= 2 && !call.type(0).is_nested());
    if (call.type(0).id() == TypeId::date_time64) {
        const auto fit = [](const Vector& seconds) {
            return cast_vector(seconds, TypeId::uint32, CastMode::assign, {});
        };
        BoundFunction function =
            followed_by(relabel(Type::date_time64(0, call.named_zone(1)), TypeId::int64), TypeId::uint32, fit);
        function.may_throw = true;
        return function;
    }
    // As in ClickHouse, a date begins at the session's midnight, whatever the zone.
    return relabel(Type::date_time(call.type(0).is_date() ? nullptr : call.named_zone(1)), TypeId::uint32);
}

/// Unlike a cast, it rounds towards 1970.
BoundFunction bind_to_ticks(const CallSite& call, unsigned scale) {
    const Type& given = call.type(0);
    call.require(call.size() == 1 && given.is_date_time());
    if (scale >= given.scale() || given.is_timestamp()) {
        return relabel(Type::date_time64(scale), TypeId::int64);
    }
    const Conversion cut =
        number_conversion(Type::decimal(18, given.scale() - scale), TypeId::int64, CastMode::convert, given);
    return {.result = TypeId::int64, .kernel = on_first(cut), .is_monotonic = true};
}

BoundFunction bind_from_ticks(const CallSite& call, unsigned scale) {
    call.require(call.size() <= 2 && call.type(0).is_integer());
    return relabel(TypeId::int64, Type::date_time64(scale, call.named_zone(1)));
}

/// What ClickHouse's count is ahead of `unit_numbers`.
Number relative_origin(const TimeUnit& unit, const TimeZone& zone) {
    const bool has_odd_hours = unit.id == IntervalUnit::hour && zone.offset_at(0) % 3600 != 0;
    return unit.id == IntervalUnit::month ? 1 : has_odd_hours ? 18 : 0;
}

BoundFunction bind_relative_number(const CallSite& call, const TimeUnit& unit) {
    call.require(call.size() <= 2 && is_date_or_time(call.type(0)));
    const Type result = unit.id == IntervalUnit::year ? TypeId::uint16 : TypeId::uint32;
    const TimeZone& zone = call.zone(1);
    const auto number = [=, &zone, origin = relative_origin(unit, zone)](const Vector& values) {
        const auto fit = [origin](Number count) { return std::clamp<Number>(count + origin, 0, UINT32_MAX); };
        return convert_numbers(map_values<std::uint32_t, Number>(unit_numbers(values, unit, zone), fit),
                               result.physical());
    };
    return {.result = result,
            .kernel = on_first(number),
            .is_monotonic = unit.is_part_of_day() ? zone.is_utc() : keeps_order_of_days(call.type(0), zone)};
}

template <TypeId Result>
BoundFunction bind_from_year_zero(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).is_integer());
    const auto day = [](Number days) {
        if (days < 0) {
            throw Error(SqlState::datetime_field_overflow, "{} days since year zero is before it", days);
        }
        return days + earliest_day;
    };
    return {.result = Result,
            .parameters = {TypeId::int64},
            .kernel =
                on_first([day](const Vector& days) { return clamp_to(map_values<Number, Number>(days, day), Result); }),
            .may_throw = true};
}

template <OnBadText OnBad>
BoundFunction bind_to_julian_day(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).is_string());
    const auto days = [](const Vector& texts) {
        const Vector times = from_text(texts, Type::timestamp(), {}, OnBad);
        const Vector counts = map_values<std::int32_t, std::int32_t>(
            local_days(times.without_nulls(), TimeZone::utc()), [](auto day) { return day - modified_julian_epoch; });
        return OnBad == OnBadText::fail ? counts : counts.with_nulls(times.flatten().null_buffer());
    };
    return {.result = Type(TypeId::int32).nullable(OnBad == OnBadText::give_null),
            .parameters = {TypeId::string},
            .kernel = on_first(days),
            .may_throw = OnBad == OnBadText::fail};
}

template <OnBadText OnBad>
BoundFunction bind_from_julian_day(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).is_integer());
    const auto is_outside = [](Number count) {
        const bool outside = count < earliest_day - modified_julian_epoch || count > latest_day - modified_julian_epoch;
        if (outside && OnBad == OnBadText::fail) {
            throw Error(SqlState::datetime_field_overflow, "Modified Julian Day {} is not in the years 0 to 9999",
                        count);
        }
        return outside;
    };
    const auto texts = [is_outside](const Vector& counts) {
        const Vector outside = map_values<bool, Number>(counts, is_outside);
        const Vector days =
            map_values<std::int32_t, std::uint64_t>(counts, [](auto count) { return count + modified_julian_epoch; });
        const Vector written = to_text(days.with_type(TypeId::date32), {});
        return OnBad == OnBadText::fail ? written : written.with_nulls(outside.buffer());
    };
    return {.result = Type(TypeId::string).nullable(OnBad == OnBadText::give_null),
            .parameters = {TypeId::int64},
            .kernel = on_first(texts),
            .may_throw = OnBad == OnBadText::fail};
}

[[gnu::cold]] void add_tick_functions(FunctionRegistry& registry, std::string_view suffix, unsigned scale) {
    const std::string zeros(scale, '0');
    const std::string_view unit = time_units[3 - scale / 3].name;
    registry.add({.name = fmt::format("toUnixTimestamp64{}", suffix),
                  .takes = "time",
                  .summary = fmt::format("{}s since 1970.", unit),
                  .example = {fmt::format("toUnixTimestamp64{}(toDateTime64(2, 3))", suffix), "2" + zeros},
                  .bind = [scale](const CallSite& call) { return bind_to_ticks(call, scale); }});
    registry.add({.name = fmt::format("fromUnixTimestamp64{}", suffix),
                  .takes = "integer[, zone]",
                  .summary = fmt::format("{}s since 1970, as a time.", unit),
                  .example = {fmt::format("toSecond(fromUnixTimestamp64{}(2{}))", suffix, zeros), "2"},
                  .bind = [scale](const CallSite& call) { return bind_from_ticks(call, scale); }});
}

[[gnu::cold]] void add_relative_numbers(FunctionRegistry& registry) {
    constexpr std::array of_sample = {"1709241429", "28487357", "474789", "19782", "2826", "24290", "8096", "2024"};
    for (std::size_t i = 0; const TimeUnit& unit : std::span(time_units).last(of_sample.size())) {
        const std::string name = fmt::format("toRelative{}Num", unit.name);
        registry.add({.name = name,
                      .takes = "date or time[, zone]",
                      .summary = fmt::format("{}s since {}.", unit.name, unit.months > 0 ? "year 0" : "1970"),
                      .example = {on_sample_time(name), of_sample[i++]},
                      .bind = [unit](const CallSite& call) { return bind_relative_number(call, unit); }});
    }
}

}  // namespace

void register_epoch_functions(FunctionRegistry& registry) {
    registry.add({.name = "toUnixTimestamp",
                  .takes = "date or time or string[, zone]",
                  .summary = "Seconds since 1970.",
                  .example = {"toUnixTimestamp('1970-01-02 00:00:00')", "86400"},
                  .bind = bind_unix_timestamp});
    add_tick_functions(registry, "Second", 0);
    add_tick_functions(registry, "Milli", 3);
    add_tick_functions(registry, "Micro", 6);
    add_tick_functions(registry, "Nano", 9);
    add_relative_numbers(registry);
    registry.add({.name = "fromDaysSinceYearZero",
                  .aliases = {"from_days"},
                  .takes = "integer",
                  .summary = "The Date that many days after 0000-01-01.",
                  .example = {"fromDaysSinceYearZero(739310)", "2024-02-29"},
                  .bind = bind_from_year_zero<TypeId::date>});
    registry.add({.name = "fromDaysSinceYearZero32",
                  .takes = "integer",
                  .summary = "The Date32 that many days after 0000-01-01.",
                  .example = {"fromDaysSinceYearZero32(700000)", "1916-07-15"},
                  .bind = bind_from_year_zero<TypeId::date32>});
    registry.add({.name = "toModifiedJulianDay",
                  .takes = "string",
                  .summary = "Days since 1858-11-17, of a date in the years 0 to 9999.",
                  .example = {"toModifiedJulianDay('1858-11-18')", "1"},
                  .bind = bind_to_julian_day<OnBadText::fail>});
    registry.add({.name = "toModifiedJulianDayOrNull",
                  .takes = "string",
                  .summary = "As toModifiedJulianDay, but bad text gives NULL.",
                  .example = {"toModifiedJulianDayOrNull('x')", "NULL"},
                  .bind = bind_to_julian_day<OnBadText::give_null>});
    registry.add({.name = "fromModifiedJulianDay",
                  .takes = "integer",
                  .summary = "The text of the date that many days after 1858-11-17.",
                  .example = {"fromModifiedJulianDay(1)", "1858-11-18"},
                  .bind = bind_from_julian_day<OnBadText::fail>});
    registry.add({.name = "fromModifiedJulianDayOrNull",
                  .takes = "integer",
                  .summary = "As fromModifiedJulianDay, but NULL outside the years 0 to 9999.",
                  .example = {"fromModifiedJulianDayOrNull(100000000)", "NULL"},
                  .bind = bind_from_julian_day<OnBadText::give_null>});
}

}  // namespace howdah
