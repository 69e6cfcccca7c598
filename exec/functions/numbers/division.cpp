// Quotients and remainders.
#include <cmath>

#include "exec/functions/conversion/conversion.h"
#include "exec/functions/divider.h"
#include "exec/functions/numbers/arithmetic.h"
#include "exec/functions/numbers/families.h"
#include "exec/functions/numbers/magnitude.h"

namespace howdah {
namespace {

enum class Wanted : std::uint8_t { quotient, remainder };

template <typename T>
T divide_exactly(T dividend, T divisor, Wanted wanted) {
    if (divisor == 0) [[unlikely]] {
        fail_division_by_zero();
    }
    if (std::is_signed_v<T> && divisor == static_cast<T>(-1) && dividend == std::numeric_limits<T>::min())
        [[unlikely]] {
        if (wanted == Wanted::remainder) {
            return 0;
        }
        throw Error(SqlState::numeric_value_out_of_range, "the least integer divided by -1 is out of range");
    }
    if constexpr (sizeof(T) >= 8) {  // Narrower division is several times faster.
        using Half = std::conditional_t<sizeof(T) == 8, std::uint32_t, std::uint64_t>;
        if (static_cast<Half>(dividend) == dividend && static_cast<Half>(divisor) == divisor) {
            return divide_exactly<Half>(dividend, divisor, wanted);
        }
    }
    return wanted == Wanted::quotient ? dividend / divisor : dividend % divisor;
}

/// Requires: divisor > 0.
template <typename T>
Vector divide_by_constant(const Vector& dividends, T divisor, Wanted wanted) {
    using Unsigned = std::make_unsigned_t<T>;
    const auto quotient = [divider = Divider<Unsigned>(divisor)](T dividend) -> T {
        const Unsigned sign = dividend < 0 ? ~Unsigned{0} : 0;
        return (divider.divide((dividend ^ sign) - sign) ^ sign) - sign;
    };
    return wanted == Wanted::quotient
               ? map_values<T, T>(dividends, quotient)
               : map_values<T, T>(dividends, [=](T dividend) { return dividend - quotient(dividend) * divisor; });
}

/// Doubles divide small integers exactly, and several at a time. Requires: no divisor is 0.
template <typename T>
Vector divide_small(const Vector& dividends, const Vector& divisors, Wanted wanted) {
    return map_pairs<T, T>(dividends, divisors, [wanted](T dividend, T divisor) {
        const double left = small_to_double(dividend);
        const double right = small_to_double(divisor);
        const double quotient = std::trunc(left / right);
        return small_to_integer(wanted == Wanted::quotient ? quotient : left - quotient * right);
    });
}

template <typename T>
Vector divide_integers(const Vector& dividends, const Vector& divisors, Wanted wanted) {
    if constexpr (sizeof(T) <= 8) {
        if (divisors.is_constant() && *divisors.values<T>() > 0) {
            return divide_by_constant(dividends, *divisors.values<T>(), wanted);
        }
        const std::span all(divisors.values<T>(), divisors.is_constant() ? 1 : divisors.size());
        const int bits = std::max(magnitude_bits<T>(dividends), magnitude_bits<T>(divisors));
        if (bits <= std::min<int>(small_integer_bits, 8 * sizeof(T) - 2) && std::ranges::count(all, 0) == 0) {
            return divide_small<T>(dividends, divisors, wanted);
        }
    }
    return generate<T>(dividends.size(), [=, left = Rows<T>(dividends), right = Rows<T>(divisors)](std::size_t row) {
        return divide_exactly(left[row], right[row], wanted);
    });
}

Kernel integer_kernel(Physical working, Physical result, Wanted wanted) {
    const auto divide = working == Physical::u32    ? divide_integers<std::uint32_t>
                        : working == Physical::i32  ? divide_integers<std::int32_t>
                        : working == Physical::u64  ? divide_integers<std::uint64_t>
                        : working == Physical::i64  ? divide_integers<std::int64_t>
                        : working == Physical::u128 ? divide_integers<UInt128>
                                                    : divide_integers<Int128>;
    return on_pair(
        [=](const Vector& left, const Vector& right) { return convert_numbers(divide(left, right, wanted), result); });
}

/// The narrowest type of at least 32 bits that holds both integer arguments.
Type working_type(const CallSite& call) {
    const bool is_signed = has_signed(call);
    std::size_t width = 4;
    for (const Argument& argument : call.arguments()) {
        width = std::max(width, width_of(argument.type) * (is_signed && !argument.type.is_signed() ? 2 : 1));
    }
    return Type::integer(is_signed, std::min<std::size_t>(width, 16));
}

bool has_positive_divisor(const CallSite& call) {
    return call.type(1).is_integer() && call.is_constant(1) && call.constant_integer(1) > 0;
}

BoundFunction bind_integers(const CallSite& call, const Type& result, Wanted wanted) {
    Type working = working_type(call);
    if (has_positive_divisor(call) && width_of(working) > 8 && !call.type(0).is_wide_integer() &&
        call.constant_integer(1) < INT64_MAX) {
        working = Type::integer(call.type(0).is_signed(), 8);
    }
    const bool keeps_sign = result.is_signed() == call.type(0).is_signed();
    const bool may_overflow = wanted == Wanted::quotient && call.type(0).is_signed() && call.type(1).is_signed() &&
                              width_of(result) < width_of(working) && !has_positive_divisor(call);
    const Kernel divide = integer_kernel(working.physical(), (may_overflow ? working : result).physical(), wanted);
    const Conversion fit = may_overflow ? number_conversion(working, result, CastMode::assign, result) : Conversion();
    return {.result = result,
            .parameters = {working, working},
            .kernel = [divide, fit](Arguments arguments, std::size_t rows) { return fit(divide(arguments, rows)); },
            .may_throw = !has_positive_divisor(call),
            .is_monotonic = wanted == Wanted::quotient && has_positive_divisor(call) && keeps_sign};
}

Type common_decimal(const CallSite& call) {
    return decimal_result(call, std::max(call.type(0).scale(), call.type(1).scale()));
}

/// With both at one scale, the stored integers divide as the Decimals do.
BoundFunction bind_aligned_decimals(const CallSite& call, const Type& result, Wanted wanted) {
    const Type common = common_decimal(call);
    return {.result = result,
            .parameters = {decimal_operand(call, 0, common, common.scale()),
                           decimal_operand(call, 1, common, common.scale())},
            .kernel = integer_kernel(common.physical(), result.physical(), wanted),
            .may_throw = true};
}

template <typename Operation>
BoundFunction on_floats(Operation operation) {
    return {.result = TypeId::float64,
            .parameters = {TypeId::float64, TypeId::float64},
            .kernel = on_pair([=](const Vector& left, const Vector& right) {
                return map_pairs<double, double>(left, right, operation);
            })};
}

BoundFunction bind_divide(const CallSite& call) {
    if (auto function = bind_elementwise(call)) {
        return *function;
    }
    if (auto function = bind_interval_arithmetic(call, '/')) {
        return *function;
    }
    require_two_numbers(call);
    if (has_float(call) || !has_decimal(call)) {
        return on_floats(std::divides<double>());
    }
    const Type result = common_decimal(call);
    const auto divide = [factor = power_of_ten(call.type(1).scale()), range = decimal_range(result)](Int128 dividend,
                                                                                                     Int128 divisor) {
        if (static_cast<std::int64_t>(dividend) == dividend && factor <= INT64_MAX) {
            dividend *= factor;
        } else if (__builtin_mul_overflow(dividend, factor, &dividend)) {
            fail_decimal_overflow();
        }
        const Int128 quotient = divide_exactly(dividend, divisor, Wanted::quotient);
        if (!range.contains(quotient)) {
            fail_decimal_overflow();
        }
        return quotient;
    };
    const auto quotients = [=, digits = call.type(1).scale()](const Vector& left, const Vector& right) {
        const int room = result.precision() <= 9 ? 30 : 62;
        if (result.physical() == Physical::i64 && digits < 18 &&
            magnitude_bits<std::int64_t>(left) +
                    static_cast<int>(std::bit_width(static_cast<std::uint64_t>(power_of_ten(digits)))) <=
                room) {
            const auto scaled = [factor = static_cast<std::int64_t>(power_of_ten(digits))](std::int64_t value) {
                return value * factor;
            };
            return divide_integers<std::int64_t>(map_values<std::int64_t, std::int64_t>(left, scaled), right,
                                                 Wanted::quotient);
        }
        return convert_numbers(map_pairs<Int128, Int128>(convert_numbers(left, Physical::i128),
                                                         convert_numbers(right, Physical::i128), divide),
                               result.physical());
    };
    return {.result = result,
            .parameters = {decimal_operand(call, 0, result, result.scale()),
                           decimal_operand(call, 1, result, call.type(1).scale())},
            .kernel = on_pair(quotients),
            .may_throw = true};
}

BoundFunction bind_float_quotient(const Type& result) {
    BoundFunction function = on_floats([](double dividend, double divisor) {
        if (divisor == 0) {
            fail_division_by_zero();
        }
        return dividend / divisor;
    });
    const Conversion narrow = number_conversion(TypeId::float64, result, CastMode::assign, result);
    function.kernel = [divide = function.kernel, narrow](Arguments arguments, std::size_t rows) {
        return narrow(divide(arguments, rows));
    };
    function.result = result;
    function.may_throw = true;
    return function;
}

BoundFunction bind_int_div(const CallSite& call) {
    if (auto function = bind_elementwise(call)) {
        return *function;
    }
    if (auto function = bind_on_stored_numbers(call, {TypeId::ipv4})) {
        return *function;
    }
    require_two_numbers(call);
    const Type result = Type::integer(has_signed(call), width_of(call.type(0)));
    if (has_float(call)) {
        return bind_float_quotient(result);
    }
    if (has_decimal(call)) {
        const Type common = common_decimal(call);
        return bind_aligned_decimals(call, Type::integer(true, common.precision() <= 9 ? 4 : width_of(common)),
                                     Wanted::quotient);
    }
    return bind_integers(call, result, Wanted::quotient);
}

/// `bind_modulo` and its kin, given the type that the remainder of two integers has.
BoundFunction bind_remainder(const CallSite& call, Type (*integer_result)(const Type&, const Type&)) {
    if (auto function = bind_elementwise(call)) {
        return *function;
    }
    if (auto function = bind_on_stored_numbers(call, {TypeId::date, TypeId::date32, TypeId::date_time, TypeId::ipv4})) {
        return *function;
    }
    require_two_numbers(call);
    if (has_float(call)) {
        return on_floats(
            [](double dividend, double divisor) { return dividend - std::trunc(dividend / divisor) * divisor; });
    }
    if (has_decimal(call)) {
        return bind_aligned_decimals(call, common_decimal(call), Wanted::remainder);
    }
    if (call.type(0).id() == TypeId::uint128 && call.type(1).is_signed()) {  // No type holds both.
        const Type result = integer_result(call.type(0), call.type(1));
        const auto remainders = [result](const Vector& dividends, const Vector& divisors) {
            const auto magnitude = [](Int128 divisor) {
                return divisor < 0 ? -static_cast<UInt128>(divisor) : divisor;
            };
            return convert_numbers(divide_integers<UInt128>(dividends, map_values<UInt128, Int128>(divisors, magnitude),
                                                            Wanted::remainder),
                                   result.physical());
        };
        return {.result = result,
                .parameters = {TypeId::uint128, TypeId::int128},
                .kernel = on_pair(remainders),
                .may_throw = true};
    }
    return bind_integers(call, integer_result(call.type(0), call.type(1)), Wanted::remainder);
}

BoundFunction bind_modulo(const CallSite& call) {
    return bind_remainder(call, [](const Type& dividend, const Type& divisor) {
        return Type::integer(dividend.is_signed(),
                             width_of(divisor) * (dividend.is_signed() && width_of(divisor) < 8 ? 2 : 1));
    });
}

BoundFunction bind_legacy_modulo(const CallSite& call) {
    return bind_remainder(call, [](const Type& dividend, const Type& divisor) {
        return Type::integer(dividend.is_signed(), width_of(divisor));
    });
}

BoundFunction bind_positive_modulo(const CallSite& call) {
    if (auto function = bind_on_stored_numbers(call, {TypeId::date, TypeId::date32, TypeId::date_time, TypeId::ipv4})) {
        return *function;
    }
    require_two_numbers(call);
    const bool is_whole = !has_float(call) && !has_decimal(call);
    BoundFunction function = is_whole ? bind_integers(call, working_type(call), Wanted::remainder) : bind_modulo(call);
    const Type working = function.result;
    function.result = is_whole ? Type::integer(false, width_of(call.type(1))) : working;
    function.kernel = [remainders = function.kernel, working, result = function.result](Arguments arguments,
                                                                                        std::size_t rows) {
        Vector rests = remainders(arguments, rows);
        visit_number(working.physical(), [&]<typename T>() {
            if constexpr (std::is_signed_v<T> && sizeof(T) >= 4) {
                rests =
                    map_pairs<T, T>(rests, convert_numbers(arguments[1], working.physical()), [](T rest, T divisor) {
                        return rest >= 0 ? rest : divisor < 0 ? rest - divisor : rest + divisor;
                    });
            }
        });
        return convert_numbers(rests, result.physical());
    };
    return function;
}

/// A UInt8 for each row that cannot be divided: by zero, or the least integer by -1 where that overflows.
Vector undividable(const Vector& dividends, const Vector& divisors, std::optional<Int128> least) {
    return visit_number(divisors.type().physical(), [&]<typename T>() -> Vector {
        if constexpr (std::is_integral_v<T> && std::is_signed_v<T> && sizeof(T) >= 4) {
            if (least) {
                return map_pairs<bool, T>(dividends, divisors, [bound = static_cast<T>(*least)](T x, T y) {
                    return y == 0 || (y == -1 && x == bound);
                });
            }
        }
        return map_values<bool, T>(divisors, [](T divisor) { return divisor == 0; });
    });
}

/// Divides 0 by 1 wherever the division would fail, and then gives that 0 or NULL.
BoundFunction guarded(const CallSite& call, BoundFunction (*bind)(const CallSite&), bool gives_null) {
    require_two_numbers(call);
    BoundFunction function = bind(call);
    const Type& divisor = function.parameters[1];
    const bool may_overflow =
        bind == bind_int_div && call.type(0).is_signed() && !has_float(call) && !has_decimal(call);
    const auto least = may_overflow
                           ? std::optional(static_cast<Int128>(~UInt128{0} << (8 * width_of(call.type(0)) - 1)))
                           : std::nullopt;
    const Vector one = Vector::constant(divisor, divisor.is_float() ? Value::real(1) : Value::integer(1), 1);
    function.kernel = [=, divide = function.kernel](Arguments arguments, std::size_t rows) {
        const Vector fails = undividable(arguments[0], arguments[1], least);
        if (std::memchr(fails.values<std::uint8_t>(), 1, rows) == nullptr) {
            return divide(arguments, rows);
        }
        const Vector results =
            divide(std::array{choose(fails, Vector::defaults(arguments[0].type(), rows), arguments[0]),
                              choose(fails, one.repeat(0, rows), arguments[1])},
                   rows);
        return gives_null ? results.flatten().with_nulls(fails.buffer()) : results;
    };
    function.result = function.result.nullable(gives_null);
    function.may_throw = function.may_throw && (has_float(call) || has_decimal(call));
    return function;
}

[[gnu::cold]] void add_guarded(FunctionRegistry& registry, const std::string& name,
                               BoundFunction (*bind)(const CallSite&), bool gives_null) {
    const std::string guarded_name = name + (gives_null ? "OrNull" : "OrZero");
    const std::string fallback = gives_null ? "NULL" : "0";
    registry.add({.name = guarded_name,
                  .takes = "number, number",
                  .summary = fmt::format("As {}, but division by zero gives {}.", name, fallback),
                  .example = {guarded_name + "(7, 0)", fallback},
                  .bind = [=](const CallSite& call) { return guarded(call, bind, gives_null); }});
}

}  // namespace

void register_division_functions(FunctionRegistry& registry) {
    registry.add({.name = "divide",
                  .takes = "number, number",
                  .summary = "`a / b`, as Float64 unless a Decimal is divided exactly.",
                  .example = {"divide(7, 2)", "3.5"},
                  .bind = bind_divide});
    registry.add({.name = "intDiv",
                  .aliases = {"div"},
                  .takes = "number, number",
                  .summary = "Divides, and drops the fraction. Division by zero is an error.",
                  .example = {"intDiv(-7, 2)", "-3"},
                  .bind = bind_int_div});
    registry.add({.name = "modulo",
                  .aliases = {"mod"},
                  .takes = "number, number",
                  .summary = "`a % b`: the remainder, with the sign of `a`.",
                  .example = {"modulo(-7, 3)", "-1"},
                  .bind = bind_modulo});
    registry.add({.name = "positiveModulo",
                  .aliases = {"positive_modulo", "pmod"},
                  .takes = "number, number",
                  .summary = "The remainder that is never negative.",
                  .example = {"positiveModulo(-7, 3)", "2"},
                  .bind = bind_positive_modulo});
    registry.add({.name = "moduloLegacy",
                  .takes = "number, number",
                  .summary = "As modulo, in a type no wider than the divisor's, where it may wrap.",
                  .example = {"moduloLegacy(-199, 200)", "57"},
                  .bind = bind_legacy_modulo});
    add_guarded(registry, "intDiv", bind_int_div, false);
    add_guarded(registry, "modulo", bind_modulo, false);
    add_guarded(registry, "divide", bind_divide, true);
    add_guarded(registry, "intDiv", bind_int_div, true);
    add_guarded(registry, "modulo", bind_modulo, true);
    add_guarded(registry, "positiveModulo", bind_positive_modulo, true);
}

}  // namespace howdah
