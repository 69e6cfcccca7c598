// Sizes, quantities and durations for people to read, and back.
#include <fmt/format.h>
#include <charconv>
#include <cmath>

#include "core/escaping.h"
#include "exec/functions/characters.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Text = std::string_view;

constexpr auto binary_sizes =
    std::to_array<Text>({" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB", " ZiB", " YiB"});
constexpr auto decimal_sizes = std::to_array<Text>({" B", " KB", " MB", " GB", " TB", " PB", " EB", " ZB", " YB"});
constexpr auto quantities =
    std::to_array<Text>({"", " thousand", " million", " billion", " trillion", " quadrillion", " quintillion",
                         " sextillion", " septillion", " octillion", " nonillion", " decillion"});

/// Rounds halves away from zero, as ClickHouse does. Requires: the number is far below 2^53.
void append_hundredths(StringWriter& out, double number) {
    const double below = std::floor(std::abs(number) * 100);
    const auto hundredths =
        static_cast<std::uint64_t>(below) + (std::fma(std::abs(number), 100, -below) >= 0.5 ? 1 : 0);
    constexpr std::size_t room = 24;
    char* const begin = out.extend(room);
    *begin = '-';
    char* next = std::to_chars(begin + (number < 0 ? 1 : 0), begin + room, hundredths / 100).ptr;
    next = std::ranges::copy(std::array<char, 3>{'.', static_cast<char>('0' + hundredths / 10 % 10),
                                                 static_cast<char>('0' + hundredths % 10)},
                             next)
               .out;
    out.give_back(begin + room - next);
}

void append_fixed(StringWriter& out, double number, int places) {
    if (places == 2 && std::abs(number) < 1e12) {
        append_hundredths(out, number);
        return;
    }
    const std::size_t room = (std::abs(number) < 1e15 ? 20 : 320) + places;
    char* begin = out.extend(room);
    out.give_back(begin + room -
                  std::to_chars(begin, begin + room, std::isnan(number) ? std::abs(number) : number,
                                std::chars_format::fixed, places)
                      .ptr);
}

template <const auto& Units, int Step>
void write_scaled(StringWriter& out, double number, std::optional<std::uint8_t> places) {
    std::size_t unit = 0;
    for (; unit + 1 < Units.size() && std::abs(number) >= Step; ++unit) {
        number /= Step;
    }
    append_fixed(out, number, places.value_or(2));
    out.append(Units[unit]);
}

struct DurationUnit {
    Text name;  // In the plural.
    double seconds;
    Text short_names;  // Each between spaces.
};

constexpr auto duration_units = std::to_array<DurationUnit>({
    {"years", 365 * 86400, " y yr "},
    {"months", 30.5 * 86400, " mo "},
    {"days", 86400, " d "},
    {"hours", 3600, " h hr "},
    {"minutes", 60, " m min "},
    {"seconds", 1, " s sec "},
    {"milliseconds", 1e-3, " ms millisec "},
    {"microseconds", 1e-6, " us μs µs microsec "},
    {"nanoseconds", 1e-9, " ns nanosec "},
});
constexpr std::size_t seconds_unit = 5;

std::size_t duration_unit(Text name, std::size_t otherwise) {
    const auto* found = std::ranges::find(duration_units, name, &DurationUnit::name);
    if (!name.empty() && found == duration_units.end()) {
        throw Error(SqlState::invalid_parameter_value, "formatReadableTimeDelta has no unit {}",
                    quote_for_message(name))
            .with_hint(
                "The units are years, months, days, hours, minutes, seconds, milliseconds, microseconds and "
                "nanoseconds.");
    }
    return name.empty() ? otherwise : found - duration_units.begin();
}

/// How many of each unit from `largest` to `smallest` a duration has.
std::array<double, duration_units.size()> split_duration(double seconds, std::size_t largest, std::size_t smallest) {
    std::array<double, duration_units.size()> counts = {};
    double whole = std::floor(seconds);
    if (whole + 1 == whole) {  // The smaller units would be noise.
        counts[largest] = std::floor(whole / duration_units[largest].seconds);
        return counts;
    }
    double nanoseconds = std::round((seconds - whole) * 1e9) + (largest > seconds_unit ? whole * 1e9 : 0);
    for (std::size_t unit = largest; unit <= smallest; ++unit) {
        double& rest = unit <= seconds_unit ? whole : nanoseconds;
        const double size =
            unit <= seconds_unit ? duration_units[unit].seconds : std::round(duration_units[unit].seconds * 1e9);
        counts[unit] = std::floor(rest / size);
        rest -= counts[unit] * size;
    }
    return counts;
}

void append_count(StringWriter& out, double count, Text unit) {
    if (count < 1e19) {
        const fmt::format_int digits(static_cast<std::uint64_t>(count));
        out.append(Text(digits.data(), digits.size()));
    } else {
        std::string digits = fmt::format("{}", count);
        std::erase(digits, '+');
        out.append(digits);
    }
    out.append(' ');
    out.append(unit.substr(0, unit.size() - (count == 1 ? 1 : 0)));
}

void write_duration(StringWriter& out, double seconds, std::optional<Text> largest_name,
                    std::optional<Text> smallest_name) {
    const std::size_t largest = duration_unit(largest_name.value_or(""), 0);
    const std::size_t smallest =
        duration_unit(smallest_name.value_or(""), largest > seconds_unit ? duration_units.size() - 1 : seconds_unit);
    if (smallest < largest) {
        throw Error(SqlState::invalid_parameter_value,
                    "the smallest unit of formatReadableTimeDelta is above the largest");
    }
    if (!std::isfinite(seconds)) {
        append_fixed(out, seconds, 0);
        return;
    }
    out.append(seconds < 0 ? "-" : "");
    const auto counts = split_duration(std::abs(seconds), largest, smallest);
    const bool shows_zero = std::abs(seconds) < 1 && largest <= seconds_unit && smallest >= seconds_unit;
    const auto shown = std::ranges::count_if(counts, [](double count) { return count > 0; }) + (shows_zero ? 1 : 0);
    for (std::ptrdiff_t unit = 0, written = 0; written < shown; ++unit) {
        if (counts[unit] > 0 || (shows_zero && unit == seconds_unit)) {
            out.append(written++ == 0 ? "" : written == shown ? " and " : ", ");
            append_count(out, counts[unit], duration_units[unit].name);
        }
    }
    if (shown == 0 && smallest > seconds_unit) {
        append_count(out, 0, duration_units[smallest].name);
    }
}

/// Drops a number that is not negative and the word after it from `rest`.
std::optional<std::pair<double, std::string>> take_measure(Text& rest) {
    double number = 0;
    rest = trim_spaces(rest);
    take(rest, "+");
    const auto [end, failure] = std::from_chars(rest.begin(), rest.end(), number);
    if (failure != std::errc() || !(number >= 0) || std::isinf(number)) {
        return std::nullopt;
    }
    rest = trim_spaces({end, rest.end()});
    const Text word(rest.begin(),
                    std::ranges::find_if(rest, [](char byte) { return !is_token_byte(byte) || is_ascii_digit(byte); }));
    rest.remove_prefix(word.size());
    return std::pair(number, ascii_lower(word));
}

std::optional<double> seconds_in(const std::string& word) {
    for (const DurationUnit& unit : duration_units) {
        if (unit.name == word || unit.name == word + 's' || unit.short_names.find(' ' + word + ' ') != Text::npos) {
            return unit.seconds;
        }
    }
    return word == "w" || word == "week" || word == "weeks" ? std::optional(7 * 86400.0) : std::nullopt;
}

double parse_duration(Text text) {
    double seconds = 0;
    Text rest = text;
    do {
        const auto measure = take_measure(rest);
        const std::optional<double> unit = measure ? seconds_in(measure->second) : std::nullopt;
        if (!unit) {
            throw Error(SqlState::invalid_text_representation, "{} is not a duration", quote_for_message(text));
        }
        seconds += measure->first * *unit;
        rest.remove_prefix(std::min(rest.find_first_not_of(" ;-+,:"), rest.size()));
        take(rest, "and ");
    } while (!rest.empty());
    return seconds;
}

std::optional<std::uint64_t> parse_size(Text text) {
    const auto measure = text.starts_with(' ') ? std::nullopt : take_measure(text);
    for (std::size_t unit = 0; measure && text.empty() && unit < binary_sizes.size(); ++unit) {
        const bool is_binary = equal_ignoring_case(binary_sizes[unit].substr(1), measure->second);
        if (is_binary || equal_ignoring_case(decimal_sizes[unit].substr(1), measure->second)) {
            const double bytes = std::ceil(measure->first * std::pow(is_binary ? 1024 : 1000, unit));
            return bytes < 0x1p64 ? std::optional<std::uint64_t>(bytes) : std::nullopt;
        }
    }
    return std::nullopt;
}

BindFunction size_parser(OnBadText on_bad) {
    return [on_bad](const CallSite& call) {
        return value_kernel(Type(TypeId::uint64).nullable(on_bad == OnBadText::give_null), row_parameters<Text>(call),
                            [on_bad](const Value::List& row) {
                                const std::optional<std::uint64_t> size = parse_size(row[0].as_string());
                                if (!size && on_bad == OnBadText::fail) {
                                    throw Error(SqlState::invalid_text_representation, "{} is not a size",
                                                quote_for_message(row[0].as_string()));
                                }
                                return size || on_bad == OnBadText::give_default ? Value::integer(size.value_or(0))
                                                                                 : Value();
                            });
    };
}

void bar(StringWriter& out, double value, double least, double most, std::optional<double> full_width) {
    const double width = full_width.value_or(80);
    if (!(width >= 1 && width <= 1000)) {
        throw Error(SqlState::invalid_parameter_value, "the width of a bar must be from 1 to 1000");
    }
    const double share = !(value > least) ? 0 : value >= most ? 1 : (value - least) / (most - least);
    const auto eighths = std::isnan(share) ? 0 : static_cast<std::size_t>(share * width * 8);
    char* next = out.extend((eighths + 7) / 8 * 3);
    for (std::size_t drawn = 0; drawn < eighths; drawn += 8) {
        next =
            std::ranges::copy(Text("▏▎▍▌▋▊▉█").substr(3 * std::min<std::size_t>(eighths - drawn - 1, 7), 3), next).out;
    }
}

}  // namespace

void register_readable_functions(FunctionRegistry& registry) {
    registry.add({.name = "formatReadableSize",
                  .aliases = {"format_bytes"},
                  .takes = "number[, places]",
                  .summary = "A count of bytes, in powers of 1024.",
                  .example = {"formatReadableSize(1536)", "1.50 KiB"},
                  .bind = row_kernel<write_scaled<binary_sizes, 1024>>});
    registry.add({.name = "formatReadableDecimalSize",
                  .takes = "number[, places]",
                  .summary = "A count of bytes, in powers of 1000.",
                  .example = {"formatReadableDecimalSize(1536)", "1.54 KB"},
                  .bind = row_kernel<write_scaled<decimal_sizes, 1000>>});
    registry.add({.name = "formatReadableQuantity",
                  .takes = "number[, places]",
                  .summary = "A number in thousands, millions and so on.",
                  .example = {"formatReadableQuantity(1234567)", "1.23 million"},
                  .bind = row_kernel<write_scaled<quantities, 1000>>});
    registry.add({.name = "formatReadableTimeDelta",
                  .takes = "seconds[, largest unit[, smallest unit]]",
                  .summary = "A duration in words.",
                  .example = {"formatReadableTimeDelta(3661)", "1 hour, 1 minute and 1 second"},
                  .bind = row_kernel<write_duration>});
    registry.add({.name = "parseTimeDelta",
                  .takes = "string",
                  .summary = "The seconds of a duration in words.",
                  .example = {"parseTimeDelta('1h 30 min')", "5400"},
                  .bind = row_kernel<parse_duration>});
    registry.add({.name = "parseReadableSize",
                  .takes = "string",
                  .summary = "The bytes of a size with a unit, rounded up.",
                  .example = {"parseReadableSize('1.5 KiB')", "1536"},
                  .bind = size_parser(OnBadText::fail)});
    registry.add({.name = "parseReadableSizeOrNull",
                  .takes = "string",
                  .summary = "As parseReadableSize, or NULL.",
                  .example = {"parseReadableSizeOrNull('much')", "NULL"},
                  .bind = size_parser(OnBadText::give_null)});
    registry.add({.name = "parseReadableSizeOrZero",
                  .takes = "string",
                  .summary = "As parseReadableSize, or 0.",
                  .example = {"parseReadableSizeOrZero('much')", "0"},
                  .bind = size_parser(OnBadText::give_default)});
    registry.add({.name = "bar",
                  .takes = "number, least, most[, width]",
                  .summary = "A bar of block characters, 80 wide at most unless told.",
                  .example = {"bar(5, 0, 10, 3)", "█▌"},
                  .bind = row_kernel<bar>});
}

}  // namespace howdah
