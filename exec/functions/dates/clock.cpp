// The current time, and zones.
#include <chrono>

#include "exec/backend.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/families.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/kernel.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

// The clock is read when a call is bound, so that a statement sees one time throughout.
BoundFunction bind_now(const CallSite& call) {
    call.require_count(0, 1);
    return always(Type::date_time(call.named_zone(0)), Value::integer(current_ticks(0)));
}

BoundFunction bind_now64(const CallSite& call) {
    const std::int64_t scale = call.size() > 0 ? call.constant_integer(0) : 3;
    call.require(call.size() <= 2 && scale >= 0 && scale <= 9);
    return always(Type::date_time64(scale, call.named_zone(1)), Value::integer(current_ticks(scale)));
}

template <int DaysAgo>
BoundFunction bind_recent_day(const CallSite& call) {
    call.require_count(0);
    return always(TypeId::date, Value::integer(call.zone(0).to_local(current_ticks(0)) / seconds_per_day - DaysAgo));
}

/// A name, or as in POSIX the hours west of Greenwich: `+03` is three hours behind UTC.
const TimeZone& written_zone(const CallSite& call) {
    const std::string name = call.constant_string(0);
    return name.starts_with('+') || name.starts_with('-') ? TimeZone::named("UTC" + name) : call.zone(0);
}

/// `AT TIME ZONE`: an instant becomes what the zone's clocks show, and the other way round.
BoundFunction bind_at_time_zone(const CallSite& call) {
    const Type& given = call.type(1);
    call.require(is_date_or_time(given));
    const Type in_zone = Type::date_time64(6, &written_zone(call));
    const Type from = given.is_timestamp() ? Type::timestamp() : in_zone;
    const FunctionPointer cast =
        bind_cast(from, given.is_timestamp() ? in_zone : Type::timestamp(), CastMode::convert, call.settings());
    const auto convert = [cast, from](const Vector& /*zone*/, const Vector& times) {
        return call_function(*cast, std::array{times.with_type(from)}, times.size());
    };
    return {.result = given.is_timestamp() ? Type::date_time64(6) : Type::timestamp(),
            .parameters = {call.type(0), given.is_timestamp() ? from : Type::date_time64(6)},
            .kernel = on_pair(convert),
            .is_monotonic = cast->is_monotonic};
}

/// The call may say how many digits to keep after the point.
BoundFunction always_instant(const CallSite& call, std::int64_t microseconds) {
    call.require_count(0, 1);
    const unsigned scale = call.size() > 0 ? std::min(size_argument(call, 0), 6U) : 6;
    return always(Type::date_time64(6), Value::integer(microseconds - microseconds % power_of_ten(6 - scale)));
}

BoundFunction bind_statement_start(const CallSite& call) {
    return always_instant(call, current_ticks(6));
}

BoundFunction bind_postgres_now(const CallSite& call) {
    const Backend* session = call.has_context() ? call.context().backend : nullptr;
    const std::optional<Activity::Time> start = session != nullptr ? session->transaction_start() : std::nullopt;
    return start ? always_instant(call, duration_cast<std::chrono::microseconds>(start->time_since_epoch()).count())
                 : bind_statement_start(call);
}

BoundFunction bind_clock_timestamp(const CallSite& call) {
    call.require_count(0);
    const auto read_clock = [](Arguments /*arguments*/, std::size_t rows) {
        return generate<std::int64_t>(rows, [](std::size_t /*row*/) { return current_ticks(6); });
    };
    return {.result = Type::date_time64(6), .kernel = read_clock, .is_deterministic = false};
}

BoundFunction bind_local_timestamp(const CallSite& call) {
    return followed_by_cast(bind_postgres_now(call), Type::timestamp(), call.settings());
}

BoundFunction bind_time_zone(const CallSite& call) {
    if (call.size() == 2) {
        return bind_at_time_zone(call);
    }
    call.require_count(0);
    return always(TypeId::string, Value::string(call.zone(0).name()));
}

BoundFunction bind_now_in_block(const CallSite& call) {
    call.require_count(0, 1);
    const auto read_clock = [](Arguments /*arguments*/, std::size_t rows) {
        return Vector::constant(TypeId::uint32, Value::integer(current_ticks(0)), rows).flatten();
    };
    return {.result = Type::date_time(call.named_zone(0)), .kernel = read_clock, .is_deterministic = false};
}

BoundFunction bind_utc_timestamp(const CallSite& call) {
    call.require_count(0);
    return always(Type::date_time(&TimeZone::utc()), Value::integer(current_ticks(0)));
}

BoundFunction bind_to_time_zone(const CallSite& call) {
    call.require(call.size() == 2 && call.type(0).is_date_time());
    return relabel(call.type(0), in_zone(call.type(0), call.named_zone(1)));
}

BoundFunction bind_zone_of(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).is_date_time());
    return always(TypeId::string, Value::string(call.zone(1).name()));
}

BoundFunction bind_zone_offset(const CallSite& call) {
    call.require(call.size() <= 2 && call.type(0).is_date_time());
    return {.result = TypeId::int32,
            .kernel = on_first([zone = &call.zone(1)](const Vector& values) { return zone_offsets(values, *zone); })};
}

/// Takes what the clocks of one zone show for what those of the other do.
template <bool ToUtc>
BoundFunction bind_utc_shift(const CallSite& call) {
    const Type& type = call.type(0);
    call.require(call.size() == 2 && type.is_date_time());
    const auto shift = [type, zone = &call.zone(1)](const Vector& values) {
        const Vector seconds = instants(values, *zone);
        const Vector moved = ToUtc ? instants_of_local(seconds, *zone) : local_seconds(values, *zone);
        const Vector step =
            rescale_ticks(map_pairs<std::int64_t, std::int64_t>(moved, seconds, std::minus()), 0, type.scale());
        return clamp_to(
            map_pairs<std::int64_t, std::uint64_t>(convert_numbers(values, Physical::i64), step, std::plus()), type);
    };
    return {.result = type, .kernel = on_first(shift)};
}

}  // namespace

std::int64_t current_ticks(unsigned scale) {
    const auto now = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch());
    return static_cast<std::int64_t>(now.count() / power_of_ten(9 - scale));
}

void register_clock_functions(FunctionRegistry& registry) {
    registry.add({.name = "now",
                  .aliases = {"current_timestamp"},
                  .takes = "[zone]",
                  .summary = "The time at which the statement began.",
                  .example = {"now() > '2024-01-01'", "1"},
                  .bind = bind_now});
    registry.add_postgres_meaning("now", {.name = "transaction_timestamp",
                                          .summary = "The time at which the transaction began, to the microsecond.",
                                          .example = {"toTypeName(transaction_timestamp())", "DateTime64(6)"},
                                          .bind = bind_postgres_now});
    registry.add({.name = "statement_timestamp",
                  .summary = "As now, to the microsecond.",
                  .example = {"toTypeName(statement_timestamp())", "DateTime64(6)"},
                  .bind = bind_statement_start});
    registry.add({.name = "localtimestamp",
                  .summary = "What the session's clocks showed when the transaction began.",
                  .example = {"localtimestamp() > '2024-01-01'", "1"},
                  .bind = bind_local_timestamp});
    registry.add({.name = "clock_timestamp",
                  .summary = "The time at which the row is computed.",
                  .example = {"clock_timestamp() >= now()", "1"},
                  .bind = bind_clock_timestamp});
    registry.add({.name = "now64",
                  .takes = "[scale[, zone]]",
                  .summary = "As now, with fractions of a second.",
                  .example = {"toTypeName(now64())", "DateTime64(3)"},
                  .bind = bind_now64});
    registry.add({.name = "today",
                  .aliases = {"current_date", "curdate"},
                  .takes = "",
                  .summary = "The current date.",
                  .example = {"today() - yesterday()", "1"},
                  .bind = bind_recent_day<0>});
    registry.add({.name = "yesterday",
                  .takes = "",
                  .summary = "The day before the current date.",
                  .example = {"yesterday() < today()", "1"},
                  .bind = bind_recent_day<1>});
    registry.add({.name = "timezone",
                  .takes = "[zone, time]",
                  .summary = "The name of the session's time zone. With arguments, `time AT TIME ZONE zone`.",
                  .example = {"timezone()", "UTC"},
                  .bind = bind_time_zone});
    registry.add({.name = "toTimeZone",
                  .takes = "time, zone",
                  .summary = "The same instant, shown in another zone.",
                  .example = {"toTimeZone(toDateTime('2024-02-29 21:05:09'), 'Asia/Tokyo')", "2024-03-01 06:05:09"},
                  .bind = bind_to_time_zone});
    registry.add({.name = "nowInBlock",
                  .takes = "[zone]",
                  .summary = "The time at which the row is computed, in whole seconds.",
                  .example = {"nowInBlock() >= now()", "1"},
                  .bind = bind_now_in_block});
    registry.add({.name = "UTCTimestamp",
                  .aliases = {"utc_timestamp"},
                  .summary = "As now, shown in UTC.",
                  .example = {"toTypeName(UTCTimestamp())", "DateTime('UTC')"},
                  .bind = bind_utc_timestamp});
    registry.add({.name = "serverTimezone",
                  .summary = "The zone of stored expressions, whatever the session's is.",
                  .example = {"serverTimezone()", "UTC"},
                  .bind = [](const CallSite& call) {
                      call.require_count(0);
                      return always(TypeId::string, Value::string(Settings().time_zone->name()));
                  }});
    registry.add({.name = "timezoneOf",
                  .takes = "time",
                  .summary = "The name of the zone in which it is shown.",
                  .example = {"timezoneOf(now('Asia/Tokyo'))", "Asia/Tokyo"},
                  .bind = bind_zone_of});
    registry.add({.name = "timezoneOffset",
                  .takes = "time[, zone]",
                  .summary = "The seconds that its zone was then ahead of UTC.",
                  .example = {"timezoneOffset(toDateTime(0, 'Asia/Tokyo'))", "32400"},
                  .bind = bind_zone_offset});
    registry.add({.name = "toUTCTimestamp",
                  .aliases = {"to_utc_timestamp"},
                  .takes = "time, zone",
                  .summary = "What UTC's clocks show when the zone's show this time.",
                  .example = {"toUTCTimestamp(toDateTime('2024-02-29 09:00:00'), 'Asia/Tokyo')", "2024-02-29 00:00:00"},
                  .bind = bind_utc_shift<true>});
    registry.add(
        {.name = "fromUTCTimestamp",
         .aliases = {"from_utc_timestamp"},
         .takes = "time, zone",
         .summary = "What the zone's clocks show when UTC's show this time.",
         .example = {"fromUTCTimestamp(toDateTime('2024-02-29 00:00:00'), 'Asia/Tokyo')", "2024-02-29 09:00:00"},
         .bind = bind_utc_shift<false>});
}

}  // namespace howdah
