#include "exec/functions/dates/time_units.h"

#include "core/ascii.h"
#include "core/error.h"

namespace howdah {

std::int64_t TimeUnit::length() const {
    return months > 0 ? months : ticks(9);
}

std::int64_t TimeUnit::ticks(unsigned tick_scale) const {
    return std::max<std::int64_t>(seconds, 1) * static_cast<std::int64_t>(power_of_ten(tick_scale - scale));
}

const TimeUnit& unit_argument(const CallSite& call, std::size_t index) {
    const std::string name = ascii_lower(call.constant_string(index));
    for (const TimeUnit& unit : time_units) {
        if (name == ascii_lower(unit.name) || name == ascii_lower(unit.name) + "s" ||
            unit.abbreviations.find(" " + name + " ") != std::string_view::npos) {
            return unit;
        }
    }
    throw Error(SqlState::invalid_parameter_value, "function {} does not know the unit \"{}\"", call.name(), name)
        .with_hint(
            "The units are nanosecond, microsecond, millisecond, second, minute, hour, day, week, month, quarter and "
            "year.");
}

std::int64_t mode_argument(const CallSite& call) {
    const std::int64_t mode = call.size() > 1 ? call.constant_integer(1) : 0;
    call.require(mode >= 0 && mode <= UINT8_MAX);
    return mode;
}

}  // namespace howdah
