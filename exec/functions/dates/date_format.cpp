// Writes dates and times by a pattern, one piece of all rows at a time.
#include "core/ascii.h"
#include "core/two_digits.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/families.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/dates/time_pattern.h"
#include "exec/functions/kernel.h"
#include "exec/functions/varying_argument.h"

namespace howdah {
namespace {

using Day = std::int32_t;
using Number = std::uint32_t;
using Text = std::string_view;

char* write_padded(char* out, Number number, unsigned width, char padding) {
    unsigned digits = 1;
    for (Number rest = number; rest >= 10; rest /= 10) {
        ++digits;
    }
    for (; width > digits; --width) {
        *out++ = padding;
    }
    for (unsigned i = digits; i-- > 0; number /= 10) {
        out[i] = static_cast<char>('0' + number % 10);
    }
    return out + digits;
}

/// Each row has a place of the most bytes that the pattern can take.
class TimeWriter {
public:
    TimeWriter(const Vector& values, const TimeZone& zone, std::size_t room)
        : values_(values),
          zone_(zone),
          days_(local_days(values, zone)),
          seconds_(seconds_of_day(values, zone)),
          room_(room),
          bytes_(values.size() * room),
          ends_(values.size()) {
        fill_rows(ends_.data(), ends_.size(),
                  [start = bytes_.as<char>(), room](std::size_t row) { return start + row * room; });
    }

    void write(const PatternPiece& piece) {
        switch (piece.field) {
            case TimeField::literal: return write_literal(piece.text);
            case TimeField::era: return write_literal(piece.width <= 3 ? "AD" : "Anno Domini");
            case TimeField::zone_name: return write_literal(zone_.name());
            case TimeField::fraction: return write_fraction(piece);
            case TimeField::month_name: return write_names(numbers(TimeField::month), month_names, piece);
            case TimeField::day_name: return write_names(numbers(TimeField::weekday), day_names, piece);
            case TimeField::half_of_day:
                return write_each(numbers(TimeField::hour),
                                  [](char* out, Number hour) { return std::copy_n(hour < 12 ? "AM" : "PM", 2, out); });
            case TimeField::offset:
                return write_each(zone_offsets(values_, zone_), [](char* out, std::int32_t offset) {
                    *out = offset < 0 ? '-' : '+';
                    return write_two_digits(write_two_digits(out + 1, std::abs(offset) / 3600),
                                            std::abs(offset) / 60 % 60);
                });
            default: return write_numbers(numbers(piece.field), piece);
        }
    }

    Vector finish() const {
        Vector texts =
            generate<Text>(ends_.size(), [start = bytes_.as<char>(), room = room_, ends = ends_.data()](
                                             std::size_t row) { return Text(start + row * room, ends[row]); });
        texts.keep_alive(bytes_.owner());
        return texts;
    }

private:
    Vector numbers(TimeField field) const {
        const auto of_day = [&](auto part) { return map_values<Number, Day>(days_, part); };
        const auto of_time = [&](auto part) { return map_values<Number, Number>(seconds_, part); };
        switch (field) {
            case TimeField::century: return of_day([](Day day) { return civil_from_days(day).year / 100; });
            case TimeField::year: return of_day([](Day day) { return std::clamp(civil_from_days(day).year, 0, 9999); });
            case TimeField::iso_year: return of_day([](Day day) { return std::clamp(iso_year(day), 0, 9999); });
            case TimeField::quarter: return of_day([](Day day) { return (civil_from_days(day).month + 2) / 3; });
            case TimeField::month: return of_day([](Day day) { return civil_from_days(day).month; });
            case TimeField::iso_week: return of_day([](Day day) { return iso_week(day); });
            case TimeField::day_of_year: return of_day([](Day day) { return day_of_year(day); });
            case TimeField::day: return of_day([](Day day) { return civil_from_days(day).day; });
            case TimeField::weekday: return of_day([](Day day) { return weekday_of(day) + 1; });
            case TimeField::weekday_from_sunday: return of_day([](Day day) { return (weekday_of(day) + 1) % 7; });
            case TimeField::hour: return of_time([](Number time) { return time / 3600; });
            case TimeField::hour_from_one: return of_time([](Number time) { return (time / 3600 + 23) % 24 + 1; });
            case TimeField::hour_of_half: return of_time([](Number time) { return time / 3600 % 12; });
            case TimeField::hour_on_dial: return of_time([](Number time) { return (time / 3600 + 11) % 12 + 1; });
            case TimeField::minute: return of_time([](Number time) { return time / 60 % 60; });
            default: return of_time([](Number time) { return time % 60; });
        }
    }

    /// `write_one(out, number)` returns the end of what it wrote.
    template <typename WriteOne>
    void write_each(const Vector& numbers, WriteOne write_one) {
        const Vector flat = numbers.flatten();
        const auto* number = flat.values<Number>();
        for (char*& end : ends_) {
            end = write_one(end, *number++);
        }
    }

    void write_literal(Text text) {
        for (const char byte : text) {
            for (char*& end : ends_) {
                char* const out = end;
                end = out + 1;
                *out = byte;
            }
        }
    }

    void write_numbers(const Vector& numbers, const PatternPiece& piece) {
        if (piece.width == 2 && piece.padding == '0' && piece.field != TimeField::day_of_year) {
            write_each(numbers, [](char* out, Number number) { return write_two_digits(out, number); });
        } else if (piece.width == 4 && piece.padding == '0') {
            write_each(numbers, [](char* out, Number number) {
                return write_two_digits(write_two_digits(out, number / 100), number);
            });
        } else {
            write_each(numbers, [width = piece.width, padding = piece.padding](char* out, Number number) {
                return write_padded(out, number, width, padding);
            });
        }
    }

    /// Numbers count from 1.
    void write_names(const Vector& numbers, std::span<const Text> names, const PatternPiece& piece) {
        write_each(numbers, [names, longest = piece.width <= 3 ? 3 : Text::npos](char* out, Number number) {
            return out + names[number - 1].copy(out, longest);
        });
    }

    void write_fraction(const PatternPiece& piece) {
        const unsigned scale = values_.type().scale();
        const unsigned width = piece.width > 0 ? piece.width : scale > 0 ? scale : piece.is_flexible ? 6 : 1;
        const unsigned digits = std::min(width, 9U);
        write_numbers(fractions(values_, digits), {TimeField::fraction, digits});
    }

    const Vector& values_;
    const TimeZone& zone_;
    Vector days_;
    Vector seconds_;
    std::size_t room_;
    Buffer bytes_;
    CountedVector<char*> ends_;
};

std::size_t most_bytes(const PatternPiece& piece, const TimeZone& zone) {
    switch (piece.field) {
        case TimeField::literal: return piece.text.size();
        case TimeField::zone_name: return zone.name().size();
        default:
            return std::max(piece.width,
                            piece.field >= TimeField::fraction || piece.field == TimeField::century ? 11U : 4U);
    }
}

/// Writes argument `index`.
BoundFunction writing(std::size_t index, const TimePattern& pattern, const TimeZone& zone) {
    std::size_t room = 1;
    for (const PatternPiece& piece : pattern) {
        room += most_bytes(piece, zone);
    }
    return {.result = TypeId::string, .kernel = [=, &zone](Arguments arguments, std::size_t /*rows*/) {
                TimeWriter writer(arguments[index], zone, room);
                for (const PatternPiece& piece : pattern) {
                    writer.write(piece);
                }
                return writer.finish();
            }};
}

template <PatternSyntax Syntax>
BoundFunction bind_format(const CallSite& call) {
    call.require(call.size() <= 3 && is_date_or_time(call.type(0)));
    for (std::size_t index = 1; index < call.size(); ++index) {
        if (!call.is_constant(index)) {
            return bind_for_each_string(call, index, TypeId::string);
        }
    }
    call.require(call.size() < 3 || !call.constant_string(2).empty());
    return writing(0, read_time_pattern(call.constant_string(1), Syntax, call.settings()), call.zone(2));
}

template <PatternSyntax Syntax>
BoundFunction bind_from_unix_timestamp(const CallSite& call) {
    if (call.size() > 1 && !call.type(0).is_integer()) {
        return bind_format<Syntax>(call);
    }
    call.require(call.type(0).is_integer());
    if (call.size() == 1) {
        return relabel(TypeId::date_time, TypeId::date_time);
    }
    return call.bind_as(call.name(), {width_of(call.type(0)) == 8 ? Type::date_time64(0) : TypeId::date_time});
}

BoundFunction bind_month_name(const CallSite& call) {
    call.require(call.size() == 1 && is_date_or_time(call.type(0)));
    return writing(0, {{TimeField::month_name, 4}}, call.zone(1));
}

BoundFunction bind_date_name(const CallSite& call) {
    static const std::map<std::string, PatternPiece> pieces = {{"year", {TimeField::year, 1}},
                                                               {"quarter", {TimeField::quarter, 1}},
                                                               {"month", {TimeField::month_name, 4}},
                                                               {"week", {TimeField::iso_week, 1}},
                                                               {"dayofyear", {TimeField::day_of_year, 1}},
                                                               {"day", {TimeField::day, 1}},
                                                               {"weekday", {TimeField::day_name, 4}},
                                                               {"hour", {TimeField::hour, 1}},
                                                               {"minute", {TimeField::minute, 1}},
                                                               {"second", {TimeField::second, 1}}};
    const Type& given = call.type(1);
    const auto piece = pieces.find(ascii_lower(call.constant_string(0)));
    call.require(call.size() <= 3 && is_date_or_time(given) && piece != pieces.end());
    call.require(given.is_date_time() || piece->second.field < TimeField::hour || !piece->second.is_number());
    return writing(1, {piece->second}, call.size() > 2 ? call.zone(2) : zone_of(given, call.settings()));
}

}  // namespace

void register_date_format_functions(FunctionRegistry& registry) {
    registry.add({.name = "formatDateTime",
                  .aliases = {"date_format"},
                  .takes = "date or time, format[, zone]",
                  .summary = "Writes it by MySQL's specifiers, in which %i is the minute and %M the month's name.",
                  .example = {"formatDateTime(toDateTime('2024-02-29 21:05:09'), '%F %H:%i')", "2024-02-29 21:05"},
                  .bind = bind_format<PatternSyntax::mysql>});
    registry.add(
        {.name = "formatDateTimeInJodaSyntax",
         .takes = "date or time, format[, zone]",
         .summary = "Writes it by Joda's letters.",
         .example = {"formatDateTimeInJodaSyntax(toDate('2024-02-29'), 'EEE d MMMM yyyy')", "Thu 29 February 2024"},
         .bind = bind_format<PatternSyntax::joda>});
    registry.add({.name = "fromUnixTimestamp",
                  .aliases = {"from_unixtime"},
                  .takes = "integer[, format[, zone]]",
                  .summary = "The time that many seconds after 1970 began, or its text as by formatDateTime.",
                  .example = {"fromUnixTimestamp(86400)", "1970-01-02 00:00:00"},
                  .bind = bind_from_unix_timestamp<PatternSyntax::mysql>});
    registry.add({.name = "fromUnixTimestampInJodaSyntax",
                  .takes = "integer[, format[, zone]]",
                  .summary = "As fromUnixTimestamp, by Joda's letters.",
                  .example = {"fromUnixTimestampInJodaSyntax(86400, 'yyyy-MM-dd')", "1970-01-02"},
                  .bind = bind_from_unix_timestamp<PatternSyntax::joda>});
    registry.add({.name = "monthName",
                  .takes = "date or time",
                  .summary = "The month's name in English.",
                  .example = {"monthName(toDate('2024-02-29'))", "February"},
                  .bind = bind_month_name});
    registry.add({.name = "dateName",
                  .takes = "'year', 'quarter', 'month', 'week', 'dayofyear', 'day', 'weekday', 'hour', 'minute' or "
                           "'second', date or time[, zone]",
                  .summary = "That part as text: the name of a month or a weekday, and else a number.",
                  .example = {"dateName('weekday', toDate('2024-02-29'))", "Thursday"},
                  .bind = bind_date_name});
}

}  // namespace howdah
