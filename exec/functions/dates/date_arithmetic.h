// Moving dates and times, and measuring between them. Vectors are flat or constant, of any of the four types.
#pragma once
#include "exec/functions/dates/time_units.h"

namespace howdah {

/// Moves by Int64 counts. Days and longer units keep the time that the clocks show. DateTime64 stops at its ends, and
/// the other types wrap around. Requires: the type is fine enough for the unit.
Vector move_times(const Vector& values, const Vector& counts, const TimeUnit& unit, const TimeZone& zone);

/// Numbers the units since some fixed time, as Int64, so that two numbers differ by the boundaries between them.
Vector unit_numbers(const Vector& values, const TimeUnit& unit, const TimeZone& zone);

/// The Int64 count of whole units from `starts` to `ends`, each on the clocks of its own zone.
Vector whole_units(const Vector& starts, const TimeZone& start_zone, const Vector& ends, const TimeZone& end_zone,
                   const TimeUnit& unit);

/// `plus` and `minus` on ClickHouse's intervals and tuples of them, on each other or on a time. Nothing for others.
std::optional<BoundFunction> bind_interval_sum(const CallSite& call, bool subtracts);

/// `minus` on two dates or two times.
BoundFunction bind_time_difference(const CallSite& call);

}  // namespace howdah
