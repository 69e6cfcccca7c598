#include "exec/operators/fill/fill_key.h"

#include <cmath>

#include "core/error.h"

namespace howdah {

std::optional<FillPoint> FillPoint::of(const Value& value, bool descending) {
    const int sign = descending ? -1 : 1;
    if (value.is_integer()) {
        return FillPoint{.whole = sign * value.as_integer()};
    }
    if (value.is_real() && std::isfinite(value.as_real())) {
        return FillPoint{.real = sign * value.as_real()};
    }
    return std::nullopt;
}

Value FillPoint::value(const Type& type, bool descending) const {
    if (type.is_float()) {
        return Value::real(descending ? 0 - real : real);
    }
    const Int128 number = descending ? -whole : whole;
    if (const auto range = range_of(type.physical()); range && !range->contains(number)) {
        throw Error(SqlState::numeric_value_out_of_range, "WITH FILL reaches a value that {} cannot hold", type.name())
            .with_hint("Cast the key to a wider type.");
    }
    return Value::integer(number);
}

FillPoint FillStep::operator()(FillPoint point) const {
    return on_calendar ? on_calendar(point) : FillPoint{point.whole + distance.whole, point.real + distance.real};
}

FillPoint FillKey::next(FillPoint point) const {
    const FillPoint moved = step(point);
    if (moved <= point) {
        throw Error(SqlState::numeric_value_out_of_range, "the STEP of WITH FILL no longer moves its key forward");
    }
    return moved;
}

FillPoint FillKey::last_step_to(FillPoint point, FillPoint target) const {
    const auto [whole, real] = step.distance;
    if (step.on_calendar) {
        for (FillPoint moved = next(point); moved <= target; moved = next(moved)) {
            point = moved;
        }
    } else if (whole != 0) {
        point.whole += (target.whole - point.whole) / whole * whole;
    } else {
        point.real += std::floor((target.real - point.real) / real) * real;
    }
    return point;
}

}  // namespace howdah
