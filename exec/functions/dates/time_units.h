#pragma once
#include <array>
#include <cstdint>
#include <string_view>

#include "exec/functions/call_site.h"

namespace howdah {

struct TimeUnit {
    IntervalUnit id;
    std::string_view name;
    /// Its length on the clock, or 0 if it is counted in months or is a fraction of a second.
    std::int64_t seconds;
    std::int64_t months;
    /// The digits after the point that a fraction of a second needs.
    unsigned scale;
    std::string_view abbreviations;  // Each between spaces.

    bool is_part_of_day() const { return id < IntervalUnit::day; }
    bool is_fraction() const { return id < IntervalUnit::second; }
    /// In months if it is counted in them, and else in nanoseconds.
    std::int64_t length() const;
    /// The ticks of 10^-scale seconds in one. Requires: it is not counted in months, and not shorter than a tick.
    std::int64_t ticks(unsigned tick_scale) const;
};

/// In the order of IntervalUnit.
inline constexpr auto time_units = std::to_array<TimeUnit>({
    {IntervalUnit::nanosecond, "Nanosecond", 0, 0, 9, " ns "},
    {IntervalUnit::microsecond, "Microsecond", 0, 0, 6, " us u mcs "},
    {IntervalUnit::millisecond, "Millisecond", 0, 0, 3, " ms "},
    {IntervalUnit::second, "Second", 1, 0, 0, " ss s "},
    {IntervalUnit::minute, "Minute", 60, 0, 0, " mi n "},
    {IntervalUnit::hour, "Hour", 3600, 0, 0, " hh h "},
    {IntervalUnit::day, "Day", seconds_per_day, 0, 0, " dd d "},
    {IntervalUnit::week, "Week", 7 * seconds_per_day, 0, 0, " wk ww "},
    {IntervalUnit::month, "Month", 0, 1, 0, " mm m "},
    {IntervalUnit::quarter, "Quarter", 0, 3, 0, " qq q "},
    {IntervalUnit::year, "Year", 0, 12, 0, " yyyy yy "},
});

inline const TimeUnit& time_unit(IntervalUnit id) {
    return time_units[static_cast<std::size_t>(id)];
}

/// The unit that a constant argument names, in any case: singular, plural or abbreviated.
const TimeUnit& unit_argument(const CallSite& call, std::size_t index);

/// The optional second argument of the functions on weeks: a constant from 0 to 255.
std::int64_t mode_argument(const CallSite& call);

}  // namespace howdah
