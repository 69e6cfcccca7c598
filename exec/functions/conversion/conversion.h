// The pieces of `bind_cast`.
#pragma once
#include <cmath>
#include <functional>
#include <optional>

#include "core/text.h"
#include "exec/functions/function.h"

namespace howdah {
class CallSite;

/// Turns flat or constant values, none of them NULL, into those of another type.
struct Conversion {
    /// Empty if the values stay as they are.
    std::function<Vector(const Vector&)> apply;
    bool may_throw = false;
    bool is_monotonic = false;

    Vector operator()(const Vector& values) const { return apply ? apply(values) : values; }
};

/// `first`, then `second`.
Conversion chain(const Conversion& first, const Conversion& second);

/// Between integers, floats and Decimals. Errors name the type `shown`.
Conversion number_conversion(const Type& from, const Type& to, CastMode mode, const Type& shown);

/// From or to a date or a time; nothing if the other type is neither that nor a number. Days begin in `zone`.
std::optional<Conversion> time_conversion(const Type& from, const Type& to, CastMode mode, const TimeZone& zone);

/// To either kind of interval from ClickHouse's, and to PostgreSQL's from a time of day. Months never become days.
std::optional<Conversion> interval_conversion(const Type& from, const Type& to);

/// Nothing unless a numeric, a network, a bytea or a time with a precision needs a conversion of its own.
std::optional<Conversion> postgres_type_conversion(const Type& from, const Type& to, CastMode mode,
                                                   const Settings& settings);

/// A `char(n)` as text.
Vector without_padding(const Vector& values);

/// The zone that the type names, or else the session's.
const TimeZone& zone_of(const Type& type, const Settings& settings);

/// A constant argument that gives a length or a scale.
unsigned size_argument(const CallSite& call, std::size_t index);

/// DateTime or DateTime64 as the call's first `count` arguments ask: `value[, scale][, zone]`. A scale above 0 makes a
/// DateTime64 of a DateTime.
Type time_type_of_call(const CallSite& call, TypeId id, std::size_t count = SIZE_MAX);

/// The stored integers that a Decimal may hold. As in ClickHouse, those of 9, 18 and 38 digits may fill their 32, 64 or
/// 128 bits, though only conversions and arithmetic give such values.
IntegerRange decimal_range(const Type& type);

/// The number type whose values are stored as those of `type` are: UInt16 for Date, a Decimal for DateTime64.
/// Nothing for strings, nested types and 128-bit identifiers.
std::optional<Type> number_behind(const Type& type);

/// Integers or floats in another such representation. Integers wrap, and floats lose their fractions.
Vector convert_numbers(const Vector& values, Physical to);

/// Cuts off further digits, unless the float is the nearest one to a Decimal: 0.29 lies a little below 29/100.
inline double scale_float(double value, double factor) {
    const double nearest = std::nearbyint(value * factor);
    return nearest / factor == value ? nearest : std::trunc(value * factor);
}

/// Strings as a FixedString holds them before it is padded.
Vector without_trailing_zeros(const Vector& values);

/// Throws BadValue for `row` of `values`, which is out of the range of `to`.
[[noreturn]] void fail_to_fit(const Vector& values, std::size_t row, const Type& to);

}  // namespace howdah
