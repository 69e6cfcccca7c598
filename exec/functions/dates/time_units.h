#pragma once
#include <array>
#include <cstdint>
#include <string_view>

#include "exec/functions/call_site.h"

namespace howdah {

struct TimeUnit {
    IntervalUnit id;
    std::string_view name;
    /// Its length on the clock, or 0 if it is counted in months.
    std::int64_t seconds;
    std::int64_t months;

    bool is_part_of_day() const { return id < IntervalUnit::day; }
};

/// In the order of IntervalUnit.
inline constexpr auto time_units = std::to_array<TimeUnit>({
    {IntervalUnit::second, "Second", 1, 0},
    {IntervalUnit::minute, "Minute", 60, 0},
    {IntervalUnit::hour, "Hour", 3600, 0},
    {IntervalUnit::day, "Day", seconds_per_day, 0},
    {IntervalUnit::week, "Week", 7 * seconds_per_day, 0},
    {IntervalUnit::month, "Month", 0, 1},
    {IntervalUnit::quarter, "Quarter", 0, 3},
    {IntervalUnit::year, "Year", 0, 12},
});

inline const TimeUnit& time_unit(IntervalUnit id) {
    return time_units[static_cast<std::size_t>(id) - static_cast<std::size_t>(IntervalUnit::second)];
}

/// The unit that a constant argument names, in any case, singular or plural.
const TimeUnit& unit_argument(const CallSite& call, std::size_t index);

}  // namespace howdah
