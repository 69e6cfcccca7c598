// Dates and numbers as people write them.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "core/loose_time.h"
#include "formats/format_options.h"

namespace howdah {

/// What settles the texts that could be read in two ways.
struct Spelling {
    /// Throws on a bad value of `input_format_date_order` or `input_format_decimal_separator`.
    static Spelling of(const FormatOptions& options);

    std::optional<DayOrder> day_order;
    /// A point or a comma. If it is given, thousands may be grouped.
    char decimal_separator = 0;
};

inline constexpr std::string_view day_order_hint =
    "Set input_format_date_order to 'DMY' if the day comes first, or to 'MDY' if the month does.";
inline constexpr std::string_view decimal_separator_hint =
    "Set input_format_decimal_separator to ',' if the comma is a decimal comma. With '.', a comma separates "
    "thousands where it can, and is text elsewhere.";

struct SpelledTime {
    ReadTime time;
    bool has_clock = false;
    unsigned fraction_digits = 0;
    /// For a date that starts with two small numbers: the only order in which it is a date, if there is only one.
    std::optional<DayOrder> proven_order;
    /// Whether the other order would give another date.
    bool is_ambiguous = false;
};

/// A whole date with a year of four digits, perhaps with a time: `2024/3/4`, `04.03.2024 21:05`, `Mar 4, 2024`.
/// Unlike `read_loose_time` it takes nothing that may well be a code or a count.
std::optional<SpelledTime> read_spelled_time(std::string_view text, DayOrder order);

/// `1.234,5` as `1234.5`. Nothing unless it is digits that have this decimal separator, and thousands in threes.
std::optional<std::string> plain_number(std::string_view text, char decimal_separator);

}  // namespace howdah
