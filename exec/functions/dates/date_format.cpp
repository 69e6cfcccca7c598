// formatDateTime, with MySQL's specifiers as ClickHouse has them.
#include "exec/functions/dates/local_time.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Text = std::string_view;

struct Moment {
    std::int32_t day = 0;
    CivilDate date;
    int second_of_day = 0;
    int offset = 0;
    std::int64_t fraction = 0;
    int fraction_digits = 6;
};

void write_digits(StringWriter& out, std::uint64_t number, int width) {
    char* digits = out.extend(width);
    for (int i = width - 1; i >= 0; --i, number /= 10) {
        digits[i] = static_cast<char>('0' + number % 10);
    }
}

void write_format(StringWriter& out, Text format, const Moment& moment);

void write_specifier(StringWriter& out, char specifier, const Moment& moment) {
    const CivilDate& date = moment.date;
    const int hour = moment.second_of_day / 3600;
    switch (specifier) {
        case 'a': return out.append(day_names[weekday_of(moment.day)].substr(0, 3));
        case 'b': return out.append(month_names[date.month - 1].substr(0, 3));
        case 'C': return write_digits(out, date.year / 100, 2);
        case 'D': return write_format(out, "%m/%d/%y", moment);
        case 'd': return write_digits(out, date.day, 2);
        case 'e': return out.append(std::to_string(date.day));
        case 'F': return write_format(out, "%Y-%m-%d", moment);
        case 'f': return write_digits(out, moment.fraction, moment.fraction_digits);
        case 'G': return write_digits(out, iso_year(moment.day), 4);
        case 'g': return write_digits(out, iso_year(moment.day), 2);
        case 'H':
        case 'k': return write_digits(out, hour, 2);
        case 'h':
        case 'I':
        case 'l': return write_digits(out, (hour + 11) % 12 + 1, 2);
        case 'i': return write_digits(out, moment.second_of_day / 60 % 60, 2);
        case 'j': return write_digits(out, day_of_year(moment.day), 3);
        case 'M': return out.append(month_names[date.month - 1]);
        case 'c':
        case 'm': return write_digits(out, date.month, 2);
        case 'n': return out.append('\n');
        case 'p': return out.append(hour < 12 ? "AM" : "PM");
        case 'Q': return write_digits(out, (date.month + 2) / 3, 1);
        case 'R': return write_format(out, "%H:%i", moment);
        case 'r': return write_format(out, "%h:%i %p", moment);
        case 'S':
        case 's': return write_digits(out, moment.second_of_day % 60, 2);
        case 'T': return write_format(out, "%H:%i:%S", moment);
        case 't': return out.append('\t');
        case 'u': return write_digits(out, weekday_of(moment.day) + 1, 1);
        case 'V': return write_digits(out, iso_week(moment.day), 2);
        case 'W': return out.append(day_names[weekday_of(moment.day)]);
        case 'w': return write_digits(out, weekday_of(moment.day + 1), 1);
        case 'Y': return write_digits(out, date.year, 4);
        case 'y': return write_digits(out, date.year, 2);
        case 'z':
            out.append(moment.offset < 0 ? '-' : '+');
            return write_digits(out, std::abs(moment.offset) / 3600 * 100 + std::abs(moment.offset) / 60 % 60, 4);
        case '%': return out.append('%');
        default:
            throw Error(SqlState::invalid_parameter_value, "a date format has the unknown specifier %{}",
                        std::isprint(specifier & 0xFF) != 0 ? specifier : '?');
    }
}

void write_format(StringWriter& out, Text format, const Moment& moment) {
    for (std::size_t i = 0; i < format.size(); ++i) {
        if (format[i] == '%') {
            write_specifier(out, ++i < format.size() ? format[i] : ' ', moment);
        } else {
            out.append(format[i]);
        }
    }
}

Vector format_all(const Vector& values, Text format, const TimeZone& zone) {
    const Vector utc = instants(values, zone);
    const std::int64_t ticks = ticks_per_second(values.type());
    StringWriter out(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
        const std::int64_t instant = Rows<std::int64_t>(utc)[row];
        Moment moment = {.offset = zone.offset_at(instant)};
        moment.day = floor_divide(instant + moment.offset, seconds_per_day);
        moment.date = civil_from_days(std::clamp(moment.day, first_day - 1, last_day + 1));
        moment.second_of_day = instant + moment.offset - moment.day * seconds_per_day;
        if (ticks > 1) {
            moment.fraction = (Rows<std::int64_t>(values)[row] % ticks + ticks) % ticks;
            moment.fraction_digits = std::max<int>(values.type().scale(), 6);
            moment.fraction *= static_cast<std::int64_t>(power_of_ten(moment.fraction_digits - values.type().scale()));
        }
        write_format(out, format, moment);
        out.end_row();
    }
    return out.finish();
}

BoundFunction formatting(const Type& parameter, const std::string& format, const TimeZone& zone) {
    StringWriter trial(0);
    write_format(trial, format, {});  // Refuses a bad format even if there are no rows.
    return {.result = TypeId::string,
            .parameters = {parameter},
            .kernel = on_first([format, &zone](const Vector& values) { return format_all(values, format, zone); })};
}

BoundFunction bind_format_date_time(const CallSite& call) {
    call.require(call.size() <= 3 && is_date_or_time(call.type(0)));
    return formatting(call.type(0), call.constant_string(1), call.zone(2));
}

BoundFunction bind_month_name(const CallSite& call) {
    call.require(call.size() == 1 && is_date_or_time(call.type(0)));
    return formatting(call.type(0), "%M", call.zone(1));
}

BoundFunction bind_from_unix_timestamp(const CallSite& call) {
    call.require(call.size() <= 3 && call.type(0).is_integer());
    return call.size() == 1 ? relabel(TypeId::date_time, TypeId::date_time)
                            : formatting(TypeId::date_time, call.constant_string(1), call.zone(2));
}

}  // namespace

void register_date_format_functions(FunctionRegistry& registry) {
    registry.add({.name = "formatDateTime",
                  .aliases = {"date_format"},
                  .takes = "date or time, format[, zone]",
                  .summary = "Writes it by MySQL's specifiers, in which %i is the minute and %M the month's name.",
                  .example = {"formatDateTime(toDateTime('2024-02-29 21:05:09'), '%F %H:%i')", "2024-02-29 21:05"},
                  .bind = bind_format_date_time});
    registry.add({.name = "monthName",
                  .takes = "date or time",
                  .summary = "The month's name in English.",
                  .example = {"monthName(toDate('2024-02-29'))", "February"},
                  .bind = bind_month_name});
    registry.add({.name = "fromUnixTimestamp",
                  .aliases = {"from_unixtime"},
                  .takes = "integer[, format[, zone]]",
                  .summary = "The time that many seconds after 1970 began, or its text.",
                  .example = {"fromUnixTimestamp(86400)", "1970-01-02 00:00:00"},
                  .bind = bind_from_unix_timestamp});
}

}  // namespace howdah
