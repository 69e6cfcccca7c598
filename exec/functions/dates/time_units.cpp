#include "exec/functions/dates/time_units.h"

#include "core/error.h"
#include "exec/functions/characters.h"

namespace howdah {

const TimeUnit& unit_argument(const CallSite& call, std::size_t index) {
    const std::string name = ascii_lower(call.constant_string(index));
    for (const TimeUnit& unit : time_units) {
        if (name == ascii_lower(unit.name) || name == ascii_lower(unit.name) + "s") {
            return unit;
        }
    }
    throw Error(SqlState::invalid_parameter_value, "function {} does not know the unit \"{}\"", call.name(), name)
        .with_hint("The units are second, minute, hour, day, week, month, quarter and year.");
}

}  // namespace howdah
