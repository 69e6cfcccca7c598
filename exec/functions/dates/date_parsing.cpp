// Reads times by a pattern, or in whatever common form they have.
#include "exec/functions/dates/date_parsing.h"

#include "core/escaping.h"
#include "exec/functions/dates/families.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/dates/pattern_reader.h"
#include "exec/functions/kernel.h"
#include "exec/functions/varying_argument.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// What is read, and what becomes of text that is not that.
struct Reading {
    Type type;
    const TimeZone* zone;
    OnBadText on_bad;
    /// If false, a time that is out of the type's range is bad.
    bool clamps;
    std::string expected;  // For errors.
};

template <typename Read>
Vector read_times(const Vector& texts, const Reading& reading, Read read) {
    const IntegerRange range = range_of_time(reading.type);
    const bool clamps = reading.clamps && reading.type.id() != TypeId::date_time64;
    Buffer bad(texts.size());
    const Vector ticks = generate<std::int64_t>(
        texts.size(), [&, rows = Rows<Text>(texts), scale = reading.type.scale()](std::size_t row) {
            const std::optional<ReadTime> time = read(rows[row]);
            const Int128 exact = time ? time->ticks(scale, *reading.zone) : 0;
            const bool is_good = time && (clamps || range.contains(exact));
            if (!is_good && reading.on_bad == OnBadText::fail) {
                throw BadValue(time ? Error(SqlState::datetime_field_overflow, "value {} is out of range for type {}",
                                            quote_for_message(rows[row]), reading.type.name())
                                    : Error(SqlState::invalid_datetime_format, "cannot read {} as {}",
                                            quote_for_message(rows[row]), reading.expected),
                               row);
            }
            bad.as<bool>()[row] = !is_good;
            return is_good ? std::clamp(exact, range.min, range.max) : 0;
        });
    const Vector times = convert_numbers(ticks, reading.type.physical()).with_type(reading.type);
    return reading.on_bad == OnBadText::give_null ? times.with_nulls(bad) : times;
}

Vector read_loosely(const Vector& texts, const Reading& reading, DayOrder order) {
    const auto today = static_cast<std::int32_t>(reading.zone->to_local(current_ticks(0)) / seconds_per_day);
    return read_times(texts, reading, [=](Text text) { return read_loose_time(text, order, today); });
}

BoundFunction reading_function(const Reading& reading, Kernel kernel) {
    return {.result = reading.type.nullable(reading.on_bad == OnBadText::give_null),
            .parameters = {TypeId::string},
            .kernel = std::move(kernel),
            .may_throw = reading.on_bad == OnBadText::fail};
}

BoundFunction bind_best_effort(const CallSite& call, TypeId id, DayOrder order, OnBadText on_bad) {
    call.require(call.type(0).is_string());
    const Type type = time_type_of_call(call, id);
    const Reading reading = {type, &zone_of(type, call.settings()), on_bad, true, "a date and time"};
    return reading_function(reading,
                            on_first([=](const Vector& texts) { return read_loosely(texts, reading, order); }));
}

Type pattern_type(const TimePattern& pattern, TypeId id, PatternSyntax syntax, const TimeZone& zone) {
    if (id == TypeId::date_time) {
        return Type::date_time(&zone);
    }
    const auto fraction = std::ranges::find(pattern, TimeField::fraction, &PatternPiece::field);
    return Type::date_time64(syntax == PatternSyntax::mysql ? 6
                             : fraction != pattern.end()    ? fraction->width
                                                            : 0,
                             &zone);
}

BoundFunction bind_by_pattern(const CallSite& call, TypeId id, PatternSyntax syntax, OnBadText on_bad) {
    call.require(call.size() <= 3 && call.type(0).is_string());
    const TimeZone& zone = call.zone(2);
    if (call.size() > 1 && !call.is_constant(1)) {
        const Type result = pattern_type({}, id, PatternSyntax::mysql, zone);
        return bind_for_each_string(call, 1, result.nullable(on_bad == OnBadText::give_null));
    }
    const std::string usual = syntax == PatternSyntax::joda ? "yyyy-MM-dd HH:mm:ss"
                              : id == TypeId::date_time     ? "%F %T"
                                                            : "%F %T.%f";
    const std::string format = call.size() > 1 ? call.constant_string(1) : usual;
    const TimePattern pattern = read_time_pattern(format, syntax, call.settings());
    const Reading reading = {pattern_type(pattern, id, syntax, zone), &zone, on_bad, false,
                             "a time in the format " + quote_for_message(format)};
    return reading_function(reading, on_first([=](const Vector& texts) {
                                return read_times(texts, reading,
                                                  [&](Text text) { return read_by_pattern(text, pattern); });
                            }));
}

/// `timestamp('2024-02-29', '12:00:00')`.
BoundFunction bind_timestamp(const CallSite& call) {
    call.require(call.size() <= 2 && call.type(0).is_string() && call.type(call.size() - 1).is_string());
    const Type result = Type::date_time64(6);
    if (call.size() == 1) {
        return relabel(result, result);
    }
    const auto later = [](const Vector& times, const Vector& lengths) {
        return map_pairs<std::int64_t, Int128>(convert_numbers(times, Physical::i128), lengths,
                                               [](Int128 time, Int128 packed) { return time + (packed >> 64); });
    };
    return {.result = result, .parameters = {result, TypeId::postgres_interval}, .kernel = on_pair(later)};
}

/// The dates that the texts start with, whatever the type's range. MySQL's date of zeros is 1970-01-01.
Vector read_any_dates(const Vector& texts, const Type& to, OnBadText on_bad) {
    const Vector is_zero = map_values<bool, Text>(texts, [](Text text) { return text.starts_with("0000-00-00"); });
    const Vector dates =
        choose(is_zero, Vector::constant(TypeId::string, Value::string("1970-01-01"), texts.size()), texts);
    try {
        const Vector times = from_text(dates, Type::timestamp(), {}, on_bad);
        const Vector days = clamp_to(local_days(times.without_nulls(), TimeZone::utc()), to).with_type(to);
        return on_bad == OnBadText::give_null ? days.with_nulls(times.null_buffer()) : days;
    } catch (const BadValue& bad) {
        throw BadValue(Error(bad.state(), "invalid input syntax for type {}: {}", to.name(),
                             quote_for_message(texts.string_at(bad.row()))),
                       bad.row());
    }
}

/// Reads what the strict parser has refused. Only text that begins with a year can be a date out of range.
Vector read_again(const Vector& texts, const Reading& reading, std::optional<DayOrder> order) {
    if (order && reading.type.is_date_time()) {
        return read_loosely(texts, reading, *order);
    }
    Vector dated = map_values<Text, Text>(texts, [](Text text) { return text; });
    for (std::size_t row = 0; row < texts.size(); ++row) {
        if (const Text text = texts.string_at(row); text.size() < 8 || text.find_first_not_of("0123456789") != 4) {
            if (reading.on_bad == OnBadText::fail) {
                return from_text(texts, reading.type, {.zone = reading.zone});
            }
            dated.mutable_values<Text>()[row] = text.substr(0, 0);
        }
    }
    if (reading.type.is_date()) {
        return read_any_dates(dated, reading.type, reading.on_bad);
    }
    const Vector wide =
        from_text(dated, Type::date_time64(reading.type.scale()), {.zone = reading.zone}, reading.on_bad);
    const Vector times = clamp_to(wide.without_nulls(), reading.type).with_type(reading.type);
    return reading.on_bad == OnBadText::give_null ? times.with_nulls(wide.null_buffer()) : times;
}

/// The order of day and month in which casts read any common form; nothing if they take only ISO 8601's.
std::optional<DayOrder> order_of_casts(const Settings& settings) {
    const std::string mode = settings.show("cast_string_to_date_time_mode");
    if (mode == "basic" || settings.postgres_manners) {
        return std::nullopt;
    }
    return mode == "best_effort_us" ? DayOrder::month_first : DayOrder::day_first;
}

using BindParser = std::function<BoundFunction(const CallSite&, OnBadText)>;

/// Adds `entry`, whose example lacks the function's name, and its two lenient forms.
[[gnu::cold]] void add_parsers(FunctionRegistry& registry, const FunctionEntry& entry, const BindParser& bind) {
    for (const auto& [suffix, on_bad] :
         {std::pair{"", OnBadText::fail}, {"OrNull", OnBadText::give_null}, {"OrZero", OnBadText::give_default}}) {
        FunctionEntry form = entry;
        form.name += suffix;
        form.example.sql = form.name + entry.example.sql;
        form.bind = [bind, on_bad](const CallSite& call) { return bind(call, on_bad); };
        if (on_bad != OnBadText::fail) {
            form.summary = fmt::format("As {}, but bad text gives {}.", entry.name,
                                       on_bad == OnBadText::give_null ? "NULL" : "1970");
        }
        if (form.name == "parseDateTimeOrNull") {
            form.aliases = {"str_to_date"};
        }
        registry.add(std::move(form));
    }
}

[[gnu::cold]] void add_best_effort(FunctionRegistry& registry, const std::string& name, TypeId id, DayOrder order) {
    const bool has_ticks = id == TypeId::date_time64;
    add_parsers(registry,
                {.name = name,
                 .takes = "string[, scale][, zone]",
                 .summary = fmt::format("Reads a time in any common form, with the {} first where that is open.",
                                        order == DayOrder::day_first ? "day" : "month"),
                 .example = {"('01/02/2024 9:17 pm')",
                             fmt::format("2024-{} 21:17:00{}", order == DayOrder::day_first ? "02-01" : "01-02",
                                         has_ticks ? ".000" : "")}},
                [=](const CallSite& call, OnBadText on_bad) { return bind_best_effort(call, id, order, on_bad); });
}

[[gnu::cold]] void add_by_pattern(FunctionRegistry& registry, const std::string& name, TypeId id,
                                  PatternSyntax syntax) {
    const bool is_joda = syntax == PatternSyntax::joda;
    add_parsers(
        registry,
        {.name = name,
         .takes = "string[, format[, zone]]",
         .summary = fmt::format("Reads a {} by the format of formatDateTime{}.",
                                id == TypeId::date_time ? "DateTime" : "DateTime64", is_joda ? "InJodaSyntax" : ""),
         .example = {fmt::format("('29.02.24', '{}')", is_joda ? "dd.MM.yy" : "%d.%m.%y"),
                     fmt::format("2024-02-29 00:00:00{}", id == TypeId::date_time64 && !is_joda ? ".000000" : "")}},
        [=](const CallSite& call, OnBadText on_bad) { return bind_by_pattern(call, id, syntax, on_bad); });
}

}  // namespace

Conversion time_parsing(const Type& to, OnBadText on_bad, const Settings& settings) {
    const Reading reading = {to, &zone_of(to, settings), on_bad, true, "a value of type " + to.name()};
    const auto parse = [reading, order = on_bad == OnBadText::fail ? order_of_casts(settings)
                                                                   : std::nullopt](const Vector& texts) {
        const Vector strict = from_text(texts, reading.type, {.zone = reading.zone}, OnBadText::give_null).flatten();
        if (strict.nulls() == nullptr) {
            return reading.on_bad == OnBadText::fail ? strict.without_nulls() : strict;
        }
        // Rows that have been read make way for a text that gives no trouble.
        const Vector easy = Vector::constant(TypeId::string, Value::string("2000-01-01"), texts.size());
        const Vector again = read_again(choose(null_flags(strict), texts, easy), reading, order);
        return choose(null_flags(strict), again, strict.without_nulls());
    };
    return {.apply = parse, .may_throw = on_bad == OnBadText::fail};
}

void register_date_parsing_functions(FunctionRegistry& registry) {
    add_best_effort(registry, "parseDateTimeBestEffort", TypeId::date_time, DayOrder::day_first);
    add_best_effort(registry, "parseDateTimeBestEffortUS", TypeId::date_time, DayOrder::month_first);
    add_best_effort(registry, "parseDateTime32BestEffort", TypeId::date_time, DayOrder::day_first);
    add_best_effort(registry, "parseDateTime64BestEffort", TypeId::date_time64, DayOrder::day_first);
    add_best_effort(registry, "parseDateTime64BestEffortUS", TypeId::date_time64, DayOrder::month_first);
    add_by_pattern(registry, "parseDateTime", TypeId::date_time, PatternSyntax::mysql);
    add_by_pattern(registry, "parseDateTime64", TypeId::date_time64, PatternSyntax::mysql);
    add_by_pattern(registry, "parseDateTimeInJodaSyntax", TypeId::date_time, PatternSyntax::joda);
    add_by_pattern(registry, "parseDateTime64InJodaSyntax", TypeId::date_time64, PatternSyntax::joda);
    registry.add({.name = "timestamp",
                  .takes = "string[, hours:minutes:seconds to add]",
                  .summary = "Reads a DateTime64(6).",
                  .example = {"timestamp('2024-02-29', '21:17:09.5')", "2024-02-29 21:17:09.500000"},
                  .bind = bind_timestamp});
}

}  // namespace howdah
