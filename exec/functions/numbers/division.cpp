// Quotients and remainders.
#include <cmath>

#include "exec/functions/conversion/conversion.h"
#include "exec/functions/divider.h"
#include "exec/functions/numbers/arithmetic.h"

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

template <typename T>
Vector divide_integers(const Vector& dividends, const Vector& divisors, Wanted wanted) {
    if constexpr (sizeof(T) <= 8) {
        if (divisors.is_constant() && *divisors.values<T>() > 0) {
            return divide_by_constant(dividends, *divisors.values<T>(), wanted);
        }
    }
    return generate<T>(dividends.size(), [=, left = Rows<T>(dividends), right = Rows<T>(divisors)](std::size_t row) {
        return divide_exactly(left[row], right[row], wanted);
    });
}

Kernel integer_kernel(Physical working, Physical result, Wanted wanted) {
    const auto divide = working == Physical::u32   ? divide_integers<std::uint32_t>
                        : working == Physical::i32 ? divide_integers<std::int32_t>
                        : working == Physical::u64 ? divide_integers<std::uint64_t>
                        : working == Physical::i64 ? divide_integers<std::int64_t>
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
    return width > 8 ? Type::decimal(max_decimal_digits, 0) : Type::integer(is_signed, width);
}

bool has_positive_divisor(const CallSite& call) {
    return call.type(1).is_integer() && call.is_constant(1) && call.constant_integer(1) > 0;
}

BoundFunction bind_integers(const CallSite& call, const Type& result, Wanted wanted) {
    Type working = working_type(call);
    if (has_positive_divisor(call) && width_of(working) > 8 && call.constant_integer(1) < INT64_MAX) {
        working = Type::integer(call.type(0).is_signed(), 8);
    }
    const bool keeps_sign = result.is_signed() == call.type(0).is_signed();
    return {.result = result,
            .parameters = {working, working},
            .kernel = integer_kernel(working.physical(), result.physical(), wanted),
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
    if (auto function = bind_interval_arithmetic(call, '/')) {
        return *function;
    }
    require_two_numbers(call);
    if (has_float(call) || !has_decimal(call)) {
        return on_floats(std::divides<double>());
    }
    const Type result = common_decimal(call);
    const auto divide = [factor = power_of_ten(call.type(1).scale()), limit = power_of_ten(result.precision())](
                            Int128 dividend, Int128 divisor) {
        if (__builtin_mul_overflow(dividend, factor, &dividend)) {
            fail_decimal_overflow();
        }
        const Int128 quotient = divide_exactly(dividend, divisor, Wanted::quotient);
        if (quotient >= limit || quotient <= -limit) {
            fail_decimal_overflow();
        }
        return quotient;
    };
    return {.result = result,
            .parameters = {Type::decimal(max_decimal_digits, result.scale()),
                           Type::decimal(max_decimal_digits, call.type(1).scale())},
            .kernel = on_pair([=](const Vector& left, const Vector& right) {
                return convert_numbers(map_pairs<Int128, Int128>(left, right, divide), result.physical());
            }),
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
    require_two_numbers(call);
    const Type result = Type::integer(has_signed(call), std::min<std::size_t>(width_of(call.type(0)), 8));
    if (has_float(call)) {
        return bind_float_quotient(result);
    }
    if (has_decimal(call)) {
        const bool is_wide = common_decimal(call).physical() == Physical::i128;
        return bind_aligned_decimals(call, is_wide ? Type::decimal(max_decimal_digits, 0) : TypeId::int64,
                                     Wanted::quotient);
    }
    return bind_integers(call, result, Wanted::quotient);
}

BoundFunction bind_modulo(const CallSite& call) {
    require_two_numbers(call);
    if (has_float(call)) {
        return on_floats([](double dividend, double divisor) { return std::fmod(dividend, divisor); });
    }
    if (has_decimal(call)) {
        return bind_aligned_decimals(call, common_decimal(call), Wanted::remainder);
    }
    const bool is_signed = call.type(0).is_signed();
    const std::size_t width = std::min<std::size_t>(width_of(call.type(1)) * (is_signed ? 2 : 1), 8);
    return bind_integers(call, Type::integer(is_signed, width), Wanted::remainder);
}

/// Divides 0 by 1 wherever the divisor is 0.
template <BoundFunction (*Bind)(const CallSite&)>
BoundFunction or_zero(const CallSite& call) {
    BoundFunction function = Bind(call);
    const Type& divisor = function.parameters[1];
    const Conversion is_nonzero = number_conversion(divisor, TypeId::boolean, CastMode::convert, divisor);
    const Vector one = Vector::constant(divisor, divisor.is_float() ? Value::real(1) : Value::integer(1), 1);
    function.kernel = [=, divide = function.kernel](Arguments arguments, std::size_t rows) {
        const Vector divides = is_nonzero(arguments[1]);
        return divide(std::array{choose(divides, arguments[0], Vector::defaults(arguments[0].type(), rows)),
                                 choose(divides, arguments[1], one.repeat(0, rows))},
                      rows);
    };
    return function;
}

}  // namespace

void register_division_functions(FunctionRegistry& registry) {
    registry.add({.name = "divide",
                  .takes = "number, number",
                  .summary = "`a / b`, as Float64 unless a Decimal is divided exactly.",
                  .example = {"divide(7, 2)", "3.5"},
                  .bind = bind_divide});
    registry.add({.name = "intDiv",
                  .takes = "number, number",
                  .summary = "Divides, and drops the fraction. Division by zero is an error.",
                  .example = {"intDiv(-7, 2)", "-3"},
                  .bind = bind_int_div});
    registry.add({.name = "intDivOrZero",
                  .takes = "number, number",
                  .summary = "As intDiv, but division by zero gives 0.",
                  .example = {"intDivOrZero(7, 0)", "0"},
                  .bind = or_zero<bind_int_div>});
    registry.add({.name = "modulo",
                  .aliases = {"mod"},
                  .takes = "number, number",
                  .summary = "`a % b`: the remainder, with the sign of `a`.",
                  .example = {"modulo(-7, 3)", "-1"},
                  .bind = bind_modulo});
    registry.add({.name = "moduloOrZero",
                  .takes = "number, number",
                  .summary = "As modulo, but division by zero gives 0.",
                  .example = {"moduloOrZero(7, 0)", "0"},
                  .bind = or_zero<bind_modulo>});
}

}  // namespace howdah
