// The pieces of `bind_cast`.
#pragma once
#include <functional>
#include <optional>

#include "core/text.h"
#include "exec/functions/function.h"

namespace howdah {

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

/// To PostgreSQL's interval, from ClickHouse's or from a time of day.
std::optional<Conversion> interval_conversion(const Type& from);

/// The number type whose values are stored as those of `type` are: UInt16 for Date, a Decimal for DateTime64.
/// Nothing for strings, nested types and 128-bit identifiers.
std::optional<Type> number_behind(const Type& type);

/// Integers or floats in another such representation. Integers wrap, and floats lose their fractions.
Vector convert_numbers(const Vector& values, Physical to);

/// Strings as a FixedString holds them before it is padded.
Vector without_trailing_zeros(const Vector& values);

/// Throws BadValue for `row` of `values`, which is out of the range of `to`.
[[noreturn]] void fail_to_fit(const Vector& values, std::size_t row, const Type& to);

}  // namespace howdah
