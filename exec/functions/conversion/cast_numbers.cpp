// Conversions between integers, floats and Decimals.
#include <cmath>

#include "exec/functions/conversion/conversion.h"
#include "exec/functions/divider.h"
#include "exec/functions/kernel.h"
#include "exec/functions/numbers/magnitude.h"

namespace howdah {
namespace {

/// What does not fit a signed integer becomes its least value, as on x86.
template <typename Signed>
Signed truncate(double value) {
    constexpr Signed least = std::numeric_limits<Signed>::min();
    return value >= static_cast<double>(least) && value < -static_cast<double>(least) ? static_cast<Signed>(value)
                                                                                      : least;
}

Vector convert_floats(const Vector& values, Physical to) {
    if (values.type().physical() == Physical::f32) {
        return convert_numbers(map_values<double, float>(values, std::identity()), to);
    }
    switch (to) {
        case Physical::f32: return map_values<float, double>(values, std::identity());
        case Physical::i128: return map_values<Int128, double>(values, [](double x) { return truncate<Int128>(x); });
        case Physical::u128:
            return map_values<UInt128, double>(values, [](double x) {
                return x >= 0x1p127 && x < 0x1p128 ? static_cast<UInt128>(x) : truncate<Int128>(x);
            });
        case Physical::i32:
            return map_values<std::int32_t, double>(values, [](double x) { return truncate<std::int32_t>(x); });
        case Physical::u64:
            return map_values<std::uint64_t, double>(values, [](double x) {
                return x >= 0x1p63 && x < 0x1p64 ? static_cast<std::uint64_t>(x) : truncate<std::int64_t>(x);
            });
        default:
            return convert_numbers(
                map_values<std::int64_t, double>(values, [](double x) { return truncate<std::int64_t>(x); }), to);
    }
}

Type plain_type(Physical physical) {
    return visit_number(physical, []<typename T>() { return type_storing<T>(); });
}

/// The stored integers that a type admits; of a UInt128, the lower half. A Decimal column takes only its digits.
IntegerRange admitted(const Type& type, CastMode mode = CastMode::convert) {
    if (type.is_decimal()) {
        const Int128 most = power_of_ten(type.precision()) - 1;
        return mode == CastMode::assign ? IntegerRange{-most, most} : decimal_range(type);
    }
    if (type.is_wide_integer()) {
        return {type.is_signed() ? std::numeric_limits<Int128>::min() : 0, std::numeric_limits<Int128>::max()};
    }
    return type.id() == TypeId::boolean ? IntegerRange{0, 1} : *range_of(type.physical());
}

/// Throws for the first of the stored integers that is outside `range`.
template <typename T>
void check_range(const Vector& flat, const IntegerRange& range, const Type& shown) {
    const auto least = static_cast<T>(std::max<Int128>(range.min, std::numeric_limits<T>::min()));
    const auto most = static_cast<T>(std::min<Int128>(range.max, std::numeric_limits<T>::max()));
    const auto is_outside = [=](T value) { return value < least || value > most; };
    const std::span values(flat.values<T>(), flat.size());
    if (std::ranges::count_if(values, is_outside) > 0) {
        fail_to_fit(flat, std::ranges::find_if(values, is_outside) - values.begin(), shown);
    }
}

Conversion range_check(const Type& from, const IntegerRange& range, const Type& shown) {
    if (range.contains(admitted(from).min) && range.contains(admitted(from).max) && from.id() != TypeId::uint128) {
        return {.is_monotonic = true};
    }
    const auto check = [=](const Vector& values) {
        Vector flat = values.flatten();
        if (width_of(from) == sizeof(Int128)) {
            check_range<Int128>(flat, {std::max(range.min, admitted(from).min), range.max}, shown);
        } else {
            visit_integer(from.physical(), [&]<typename T>() { check_range<T>(flat, range, shown); });
        }
        return flat;
    };
    return {.apply = check, .may_throw = true, .is_monotonic = true};
}

Conversion representation(Physical from, Physical to, bool is_monotonic) {
    if (from == to) {
        return {.is_monotonic = true};
    }
    return {.apply = [to](const Vector& values) { return convert_numbers(values, to); }, .is_monotonic = is_monotonic};
}

/// Multiplies i64 or i128 values by 10^digits, without checking. Negative digits divide.
Conversion shift_digits(Physical physical, int digits) {
    if (digits == 0) {
        return {.is_monotonic = true};
    }
    const auto shift = [digits, factor = power_of_ten(std::abs(digits))]<typename T>(const Vector& values) {
        using Unsigned = std::make_unsigned_t<T>;
        const auto by = static_cast<T>(factor);
        if (digits > 0) {
            return map_values<T, Unsigned>(values, [by](Unsigned value) { return value * by; });
        }
        if constexpr (sizeof(T) == 8) {
            return map_values<T, T>(values, [divider = Divider<Unsigned>(by)](T value) {
                const Unsigned sign = value >> 63;
                return (divider.divide((value ^ sign) - sign) ^ sign) - sign;
            });
        } else {
            return map_values<T, T>(values, [by](T value) { return value / by; });
        }
    };
    return {.apply =
                [=](const Vector& values) {
                    return physical == Physical::i128 ? shift.operator()<Int128>(values)
                                                      : shift.operator()<std::int64_t>(values);
                },
            .is_monotonic = true};
}

/// The stored integers that are within `range` once multiplied by 10^digits.
IntegerRange range_before_shift(const IntegerRange& range, int digits) {
    const Int128 factor = power_of_ten(std::abs(digits));
    if (digits >= 0) {
        return {range.min / factor, range.max / factor};
    }
    const auto widen = [&](Int128 magnitude) {
        const Int128 largest = std::numeric_limits<Int128>::max();
        return magnitude >= largest / factor ? largest : (magnitude + 1) * factor - 1;
    };
    return {-widen(-std::max(range.min, -std::numeric_limits<Int128>::max())), widen(range.max)};
}

/// Between integers and Decimals. Only a conversion of one integer to another may wrap.
Conversion exact_conversion(const Type& from, const Type& to, CastMode mode, const Type& shown) {
    const int digits = static_cast<int>(to.scale()) - static_cast<int>(from.scale());
    const Conversion check = range_check(from, range_before_shift(admitted(to, mode), digits), shown);
    if (!from.is_decimal() && !to.is_decimal() && mode == CastMode::convert) {
        return representation(from.physical(), to.physical(), !check.may_throw);
    }
    if (digits == 0) {
        return chain(check, representation(from.physical(), to.physical(), true));
    }
    const bool is_wide = width_of(from) == sizeof(Int128) || width_of(to) == sizeof(Int128);
    const Physical working = is_wide ? Physical::i128 : Physical::i64;
    return chain(chain(check, representation(from.physical(), working, true)),
                 chain(shift_digits(working, digits), representation(working, to.physical(), true)));
}

/// Whether all of the Float64s lie within `most` of zero, which NaN does not.
bool are_within(const Vector& floats, double most) {
    const std::span values(floats.values<double>(), floats.is_constant() ? 1 : floats.size());
    return std::ranges::count_if(values, [most](double value) { return !(std::abs(value) <= most); }) == 0;
}

Conversion wrapping_from_float(const Type& to, const Type& shown) {
    const auto convert = [=](const Vector& values) {
        const Vector floats = convert_numbers(values, Physical::f64);
        if (!are_within(floats, std::numeric_limits<double>::max())) {
            const std::span all(floats.values<double>(), floats.size());
            fail_to_fit(values,
                        std::ranges::find_if(all, [](double value) { return !std::isfinite(value); }) - all.begin(),
                        shown);
        }
        return convert_numbers(floats, to.physical());
    };
    return {.apply = convert, .may_throw = true};
}

Conversion checked_from_float(const Type& to, CastMode mode, const Type& shown) {
    const auto convert = [=, range = admitted(to, mode)](const Vector& values) {
        const auto factor = static_cast<double>(power_of_ten(to.scale()));
        const Vector wholes = map_values<double, double>(convert_numbers(values, Physical::f64),
                                                         [factor](double value) { return scale_float(value, factor); });
        if (range.min < 0 && are_within(wholes, std::min(static_cast<double>(range.max), 0x1p50))) {
            return convert_numbers(
                map_values<std::int64_t, double>(wholes, [](double whole) { return small_to_integer(whole); }),
                to.physical());
        }
        const Vector exact = generate<Int128>(values.size(), [&, rows = Rows<double>(wholes)](std::size_t row) {
            const double scaled = rows[row];
            if (!(std::abs(scaled) < 0x1p127) || !range.contains(static_cast<Int128>(scaled))) {
                fail_to_fit(values, row, shown);
            }
            return scaled;
        });
        return convert_numbers(exact, to.physical());
    };
    return {.apply = convert, .may_throw = true};
}

Conversion to_float(const Type& from, const Type& to, CastMode mode, const Type& shown) {
    if (from.scale() > 0) {
        const auto convert = [=, factor = static_cast<double>(power_of_ten(from.scale()))](const Vector& values) {
            const auto unscale = [factor](double value) { return value / factor; };
            return convert_numbers(map_values<double, double>(convert_numbers(values, Physical::f64), unscale),
                                   to.physical());
        };
        return {.apply = convert, .is_monotonic = true};
    }
    if (mode == CastMode::assign && from.id() == TypeId::float64 && to.id() == TypeId::float32) {
        const auto narrow = [shown](const Vector& values) {
            return generate<float>(values.size(), [&, rows = Rows<double>(values)](std::size_t row) {
                if (std::isfinite(rows[row]) && std::isinf(static_cast<float>(rows[row]))) {
                    fail_to_fit(values, row, shown);
                }
                return rows[row];
            });
        };
        return {.apply = narrow, .may_throw = true};
    }
    return representation(from.physical(), to.physical(), !from.is_float());
}

Vector differs_from_zero(const Vector& values) {
    return map_values<bool, double>(convert_numbers(values, Physical::f64), [](double value) { return value != 0; });
}

}  // namespace

Vector convert_numbers(const Vector& values, Physical to) {
    const Physical from = values.type().physical();
    if (from == to) {
        return values;
    }
    if (values.is_constant() && values.size() > 1) {
        return convert_numbers(values.repeat(0, 1), to).repeat(0, values.size());
    }
    if (values.type().is_float()) {
        return convert_floats(values, to);
    }
    const Type result = plain_type(to);
    if (!result.is_float() && width_of(from) == width_of(to)) {
        return Vector::from_buffer(result, values.size(), values.buffer());
    }
    if (from == Physical::u128 && result.is_float()) {
        return convert_numbers(map_values<double, UInt128>(values, std::identity()), to);
    }
    const auto convert_from = [&]<typename From>() {
        const auto convert_to = [&]<typename To>() { return map_values<To, From>(values, std::identity()).buffer(); };
        return to == Physical::f32   ? convert_to.template operator()<float>()
               : to == Physical::f64 ? convert_to.template operator()<double>()
                                     : visit_width(width_of(to), convert_to);
    };
    return Vector::from_buffer(
        result, values.size(),
        width_of(from) == 16 ? convert_from.operator()<Int128>() : visit_integer(from, convert_from));
}

Conversion number_conversion(const Type& from, const Type& to, CastMode mode, const Type& shown) {
    if (to.id() == TypeId::boolean && from.id() != TypeId::boolean) {
        return {.apply = differs_from_zero};
    }
    if (to.is_float()) {
        return to_float(from, to, mode, shown);
    }
    if (!from.is_float()) {
        return exact_conversion(from, to, mode, shown);
    }
    const bool wraps = !to.is_decimal() && mode == CastMode::convert;
    return wraps ? wrapping_from_float(to, shown) : checked_from_float(to, mode, shown);
}

IntegerRange decimal_range(const Type& type) {
    switch (type.precision()) {
        case 9: return *range_of(Physical::i32);
        case 18: return *range_of(Physical::i64);
        case max_decimal_digits: return {-std::numeric_limits<Int128>::max(), std::numeric_limits<Int128>::max()};
        default: return {1 - power_of_ten(type.precision()), power_of_ten(type.precision()) - 1};
    }
}

std::optional<Type> number_behind(const Type& type) {
    if (type.is_number()) {
        return type;
    }
    if (type.id() == TypeId::date_time64) {
        return Type::decimal(18, type.scale());
    }
    return range_of(type.physical()) ? std::optional(plain_type(type.physical())) : std::nullopt;
}

void fail_to_fit(const Vector& values, std::size_t row, const Type& to) {
    const bool is_time = to.is_date() || to.is_date_time();
    throw BadValue(Error(is_time ? SqlState::datetime_field_overflow : SqlState::numeric_value_out_of_range,
                         "value {} is out of range for type {}", to_literal(values, row), to.name()),
                   row);
}

}  // namespace howdah
