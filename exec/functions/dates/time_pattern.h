// The patterns by which times are written and read: MySQL's and Joda's, both reduced to one list of pieces.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings.h"

namespace howdah {

enum class TimeField : std::uint8_t {
    literal,
    // Numbers:
    century,
    year,
    iso_year,
    quarter,
    month,
    iso_week,
    day_of_year,
    day,
    weekday,              // From Monday = 1.
    weekday_from_sunday,  // From Sunday = 0.
    hour,
    hour_from_one,  // 1 to 24.
    hour_of_half,   // 0 to 11.
    hour_on_dial,   // 1 to 12.
    minute,
    second,
    fraction,  // With a width of 0, as many digits as the type has.
    // Others:
    month_name,
    day_name,
    half_of_day,
    era,
    offset,
    zone_name,
};

struct PatternPiece {
    TimeField field = TimeField::literal;
    /// The fewest digits that are written. A year of two has no century, and a name of three or fewer is cut to three.
    unsigned width = 0;
    /// Whether any number of digits is read, and not just `width`.
    bool is_flexible = false;
    char padding = '0';
    std::string text;  // Of a literal.

    bool is_number() const { return field > TimeField::literal && field <= TimeField::fraction; }
    bool drops_century() const { return width == 2 && (field == TimeField::year || field == TimeField::iso_year); }
};

using TimePattern = std::vector<PatternPiece>;

enum class PatternSyntax : std::uint8_t { mysql, joda };

/// Throws on an unknown specifier. The `formatdatetime_` settings change what some of MySQL's mean.
TimePattern read_time_pattern(std::string_view format, PatternSyntax syntax, const Settings& settings);

}  // namespace howdah
