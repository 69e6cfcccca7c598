#include "formats/spelling.h"

#include <array>

#include "core/ascii.h"
#include "core/escaping.h"

namespace howdah {
namespace {

using Text = std::string_view;

constexpr std::array<Text, 12> months = {"january", "february", "march",     "april",   "may",      "june",
                                         "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<Text, 7> weekdays = {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
constexpr std::array<Text, 6> clock_words = {"t", "z", "am", "pm", "utc", "gmt"};

template <typename Test>
Text take_run(Text& rest, Test test) {
    const Text run(rest.begin(), std::ranges::find_if_not(rest, test));
    rest.remove_prefix(run.size());
    return run;
}

/// Whole, or cut to three letters.
bool is_among(Text word, std::span<const Text> names) {
    return std::ranges::any_of(names, [&](Text name) {
        return equal_ignoring_case(word, name) || equal_ignoring_case(word, name.substr(0, 3));
    });
}

/// What stands before the clock.
struct DateShape {
    int years = 0;
    int small_numbers = 0;
    int month_names = 0;
    bool starts_with_year = false;
    bool has_other = false;

    bool is_date() const { return years == 1 && small_numbers + month_names == 2 && month_names < 2 && !has_other; }
    bool depends_on_order() const { return month_names == 0 && !starts_with_year; }
};

DateShape shape_of(Text rest) {
    if (rest.size() >= 16 && rest[4] == '-' && rest[7] == '-' && rest[13] == ':') {
        return {.years = 1, .small_numbers = 2, .starts_with_year = true};
    }
    DateShape shape;
    const bool has_clock = rest.find(':') != Text::npos;
    while (!rest.empty() && !shape.has_other) {
        const Text digits = take_run(rest, is_ascii_digit);
        if (rest.starts_with(':')) {
            break;
        }
        if (!digits.empty()) {
            shape.starts_with_year |= digits.size() == 4 && shape.small_numbers == 0;
            ++(digits.size() == 4 ? shape.years : shape.small_numbers);
            shape.has_other = digits.size() == 3 || digits.size() > 4;
        } else if (const Text word = take_run(rest, is_ascii_letter); is_among(word, months)) {
            ++shape.month_names;
        } else if (!word.empty()) {
            shape.has_other = !is_among(word, weekdays) && !(has_clock && is_among(word, clock_words));
        } else {
            rest.remove_prefix(1);
        }
    }
    return shape;
}

/// Whether reading would change what a clock says: a leap second has no instant, and `10:00-11:00` is a span of time
/// unless a `T` shows ISO 8601.
bool is_misread_clock(Text text, std::size_t colon, const ReadTime& time) {
    Text rest = text.substr(colon + 1);
    take_run(rest, is_ascii_digit);
    if (rest.starts_with(':')) {
        return rest.starts_with(":60");
    }
    const std::size_t dash = rest.find('-');
    if (!time.offset || dash == Text::npos || (colon >= 3 && text[colon - 3] == 'T')) {
        return false;
    }
    rest.remove_prefix(dash + 1);
    return take_run(rest, is_ascii_digit).size() <= 2;
}

/// Drops one mark between thousands from `rest`.
bool take_group_mark(Text& rest, char decimal_separator) {
    for (const Text mark : {decimal_separator == ',' ? "." : ",", " ", "'", "\u00A0", "\u202F"}) {
        if (rest.starts_with(mark)) {
            rest.remove_prefix(mark.size());
            return true;
        }
    }
    return false;
}

std::string choice(const FormatOptions& options, Text name, Text first, Text second) {
    std::string value = options.setting(name);
    if (!value.empty() && !equal_ignoring_case(value, first) && !equal_ignoring_case(value, second)) {
        throw Error(SqlState::invalid_parameter_value, "setting \"{}\" is '{}' or '{}', not {}", name, first, second,
                    quote_for_message(value));
    }
    return value;
}

}  // namespace

Spelling Spelling::of(const FormatOptions& options) {
    const std::string order = ascii_lower(choice(options, "input_format_date_order", "DMY", "MDY"));
    return {.day_order = order.empty() ? options.day_order
                                       : std::optional(order == "dmy" ? DayOrder::day_first : DayOrder::month_first),
            .decimal_separator = choice(options, "input_format_decimal_separator", ".", ",")[0]};
}

std::optional<SpelledTime> read_spelled_time(Text text, DayOrder order) {
    constexpr std::size_t shortest = 8;
    constexpr std::size_t longest = 60;
    const DateShape shape = text.size() >= shortest && text.size() <= longest ? shape_of(text) : DateShape();
    const std::optional<ReadTime> time = shape.is_date() ? read_loose_time(text, order, std::nullopt) : std::nullopt;
    const std::size_t colon = time ? text.find(':') : Text::npos;
    if (!time || (colon != Text::npos && is_misread_clock(text, colon, *time))) {
        return std::nullopt;
    }
    SpelledTime spelled{.time = *time, .has_clock = colon != Text::npos};
    if (const std::size_t point = text.find('.', colon); point != Text::npos) {
        Text fraction = text.substr(point + 1);
        spelled.fraction_digits = take_run(fraction, is_ascii_digit).size();
    }
    if (shape.depends_on_order()) {
        const CivilDate date = civil_from_days(static_cast<std::int32_t>(floor_divide(time->local, seconds_per_day)));
        Text rest = text.substr(text.find_first_of("0123456789"));
        const bool starts_with_day = std::stoi(std::string(take_run(rest, is_ascii_digit))) == date.day;
        spelled.is_ambiguous = date.day <= 12 && date.day != date.month;
        if (date.day > 12) {
            spelled.proven_order = starts_with_day ? DayOrder::day_first : DayOrder::month_first;
        }
    }
    return spelled;
}

std::optional<std::string> plain_number(Text text, char decimal_separator) {
    std::string number(text.starts_with('-') ? "-" : "");
    text.remove_prefix(number.size());
    const Text first = take_run(text, is_ascii_digit);
    number += first;
    while (take_group_mark(text, decimal_separator)) {
        const Text group = take_run(text, is_ascii_digit);
        if (group.size() != 3 || first.empty() || first.size() > 3 || first[0] == '0') {
            return std::nullopt;
        }
        number += group;
    }
    if (text.starts_with(decimal_separator)) {
        text.remove_prefix(1);
        number.append(".").append(take_run(text, is_ascii_digit));
    }
    const bool is_whole = text.empty() && !number.empty() && is_ascii_digit(number.back());
    return is_whole ? std::optional(std::move(number)) : std::nullopt;
}

}  // namespace howdah
