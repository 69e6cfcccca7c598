#pragma once
#include <compare>
#include <functional>
#include <optional>

#include "exec/expression.h"

namespace howdah {

/// A key's value: a float's in `real`, and any other's physical one in `whole`. The other member is zero.
/// A descending key's is negated, so that points always ascend.
struct FillPoint {
    Int128 whole = 0;
    double real = 0;

    /// Nothing for NULL, and for a float that is not finite.
    static std::optional<FillPoint> of(const Value& value, bool descending);
    Value value(const Type& type, bool descending) const;
    double approximately() const { return static_cast<double>(whole) + real; }

    auto operator<=>(const FillPoint&) const = default;
};

/// The way from a point to a later one.
struct FillStep {
    FillPoint distance;
    /// If set, it takes the place of `distance`: months and local days differ in length.
    std::function<FillPoint(FillPoint)> on_calendar;

    FillPoint operator()(FillPoint point) const;
};

struct FillKey {
    std::size_t column = 0;
    bool descending = false;
    std::optional<FillPoint> from;
    std::optional<FillPoint> to;  ///< The first that is not filled.
    FillStep step;
    /// If set, it gives the first point that is too far from an original row to be filled.
    std::optional<FillStep> staleness;

    /// Throws if the step is lost to rounding or overflow.
    FillPoint next(FillPoint point) const;
    /// The last point at or before `target` that steps from `point` reach.
    FillPoint last_step_to(FillPoint point, FillPoint target) const;
};

}  // namespace howdah
