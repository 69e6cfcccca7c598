// Sums, differences and products. Both arguments are cast to the result's type, so each width needs one loop.
#include "exec/functions/numbers/arithmetic.h"

#include "exec/functions/aggregate_states.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/date_arithmetic.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/numbers/families.h"
#include "exec/functions/numbers/magnitude.h"

namespace howdah {
namespace {

enum class Operator : char { plus = '+', minus = '-', multiply = '*' };

template <Operator Operation, typename T>
T apply(T left, T right) {
    using Promoted = std::common_type_t<T, unsigned>;  // Narrow integers would overflow as int.
    const Promoted wide = left;
    return Operation == Operator::plus ? wide + right : Operation == Operator::minus ? wide - right : wide * right;
}

template <Operator Operation, typename T>
Kernel wrapping_kernel() {
    return on_pair([](const Vector& left, const Vector& right) {
        return map_pairs<T, T>(left, right, [](T x, T y) { return apply<Operation>(x, y); });
    });
}

template <Operator Operation, typename T>
T apply_checked(T left, T right) {
    T result;
    const bool overflows = Operation == Operator::plus    ? __builtin_add_overflow(left, right, &result)
                           : Operation == Operator::minus ? __builtin_sub_overflow(left, right, &result)
                                                          : __builtin_mul_overflow(left, right, &result);
    if (overflows) [[unlikely]] {
        fail_decimal_overflow();
    }
    return result;
}

/// Rows are checked one by one only if the magnitudes leave room for an overflow.
template <Operator Operation, typename T>
Vector decimal_results(const Vector& left, const Vector& right, const IntegerRange& range) {
    const int left_bits = magnitude_bits<T>(left);
    const int right_bits = magnitude_bits<T>(right);
    const int bits = Operation == Operator::multiply ? left_bits + right_bits : std::max(left_bits, right_bits) + 1;
    if (bits < 127 && range.contains(Int128{1} << bits)) {
        return map_pairs<T, std::make_unsigned_t<T>>(left, right,
                                                     [](auto x, auto y) { return apply<Operation>(x, y); });
    }
    return map_pairs<T, T>(left, right,
                           [least = static_cast<T>(range.min), most = static_cast<T>(range.max)](T x, T y) {
                               const T value = apply_checked<Operation>(x, y);
                               if (value > most || value < least) [[unlikely]] {
                                   fail_decimal_overflow();
                               }
                               return value;
                           });
}

template <Operator Operation>
BoundFunction bind_decimals(const CallSite& call) {
    const unsigned left_scale = call.type(0).scale();
    const unsigned right_scale = call.type(1).scale();
    const bool multiplies = Operation == Operator::multiply;
    const Type result = decimal_result(call, multiplies ? left_scale + right_scale : std::max(left_scale, right_scale));
    const auto compute = [result](const Vector& left, const Vector& right) {
        return visit_decimal(
            result, [&]<typename T>() { return decimal_results<Operation, T>(left, right, decimal_range(result)); });
    };
    return {.result = result,
            .parameters = {decimal_operand(call, 0, result, multiplies ? left_scale : result.scale()),
                           decimal_operand(call, 1, result, multiplies ? right_scale : result.scale())},
            .kernel = on_pair(compute),
            .may_throw = true};
}

template <Operator Operation>
BoundFunction bind_operator(const CallSite& call) {
    call.require_count(2);
    if (Operation != Operator::minus &&
        (call.type(0).id() == TypeId::aggregate_function || call.type(1).id() == TypeId::aggregate_function)) {
        return Operation == Operator::plus ? bind_state_sum(call) : bind_state_multiple(call);
    }
    if (auto function =
            Operation != Operator::multiply ? bind_interval_sum(call, Operation == Operator::minus) : std::nullopt) {
        return *function;
    }
    if (auto function = bind_elementwise(call)) {
        return *function;
    }
    if (auto function = bind_on_stored_numbers(call, {TypeId::ipv4})) {
        return *function;
    }
    if (needs_interval_arithmetic(call)) {
        if (auto function = bind_interval_arithmetic(call, static_cast<char>(Operation))) {
            return *function;
        }
    }
    if (Operation != Operator::multiply && (is_date_or_time(call.type(0)) || is_date_or_time(call.type(1)))) {
        return bind_time_sum(call, Operation == Operator::minus);
    }
    require_two_numbers(call);
    if (has_float(call)) {
        const Type result = TypeId::float64;
        return {.result = result, .parameters = {result, result}, .kernel = wrapping_kernel<Operation, double>()};
    }
    if (has_decimal(call)) {
        return bind_decimals<Operation>(call);
    }
    const std::size_t width = widest_argument(call) < 8 ? 2 * widest_argument(call) : widest_argument(call);
    const Type result = Type::integer(Operation == Operator::minus || has_signed(call), width);
    const bool cannot_wrap = widest_argument(call) < 8;
    return {.result = result,
            .parameters = {result, result},
            .kernel = width == 2   ? wrapping_kernel<Operation, std::uint16_t>()
                      : width == 4 ? wrapping_kernel<Operation, std::uint32_t>()
                      : width == 8 ? wrapping_kernel<Operation, std::uint64_t>()
                                   : wrapping_kernel<Operation, UInt128>(),
            .is_monotonic =
                cannot_wrap && (Operation == Operator::plus || (Operation == Operator::minus && call.is_constant(1)))};
}

/// Minus `value`, where the least integer stays as it is.
template <typename T>
T negated(T value) {
    if constexpr (std::is_floating_point_v<T>) {
        return -value;
    } else {
        return static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(value));
    }
}

template <typename Operation>
Kernel keeping_representation(Operation operation) {
    return on_first([operation](const Vector& values) {
        return visit_number(values.type().physical(), [&]<typename T>() -> Vector {
            if constexpr (std::is_signed_v<T>) {
                return map_values<T, T>(values, operation);
            } else {
                return values;
            }
        });
    });
}

BoundFunction bind_negate(const CallSite& call) {
    const Type& type = call.type(0);
    if (call.size() == 1 && type.id() == TypeId::postgres_interval) {
        return {.result = type,
                .kernel = on_first([](const Vector& intervals) {
                    return map_values<Int128, Int128>(
                        intervals, [](Int128 packed) { return scale_interval(Interval::unpack(packed), -1).pack(); });
                }),
                .may_throw = true};
    }
    call.require_count(1);
    if (auto function = bind_elementwise(call)) {
        return *function;
    }
    call.require(type.is_number() || type.id() == TypeId::interval);
    const bool is_unsigned = type.is_number() && !type.is_signed();
    const Type result = is_unsigned ? Type::integer(true, width_of(type) * (width_of(type) < 8 ? 2 : 1)) : type;
    return {
        .result = result, .parameters = {result}, .kernel = keeping_representation([](auto x) { return negated(x); })};
}

BoundFunction bind_abs(const CallSite& call) {
    const Type& type = call.type(0);
    call.require(call.size() == 1 && type.is_number());
    const Type result = type.is_integer() || type.is_wide_integer() ? Type::integer(false, width_of(type)) : type;
    // Adding zero turns a float's -0 into 0.
    const Kernel magnitudes = keeping_representation([](auto x) { return x < 0 ? negated(x) : x + 0; });
    return {.result = result, .kernel = [=](Arguments arguments, std::size_t rows) {
                return Vector::from_buffer(result, rows, magnitudes(arguments, rows).flatten().buffer());
            }};
}

}  // namespace

void require_two_numbers(const CallSite& call) {
    call.require(call.size() == 2 && call.type(0).is_number() && call.type(1).is_number());
}

std::optional<BoundFunction> bind_on_stored_numbers(const CallSite& call, std::initializer_list<TypeId> counts) {
    std::vector<Type> types = call.types();
    for (Type& type : types) {
        type = std::ranges::count(counts, type.id()) > 0 ? *number_behind(type) : type;
    }
    return types == call.types() ? std::nullopt : std::optional(call.bind_as(call.name(), types));
}

bool has_float(const CallSite& call) {
    return call.type(0).is_float() || call.type(1).is_float();
}
bool has_signed(const CallSite& call) {
    return call.type(0).is_signed() || call.type(1).is_signed();
}
bool has_decimal(const CallSite& call) {
    return call.type(0).id() == TypeId::decimal || call.type(1).id() == TypeId::decimal;
}
std::size_t widest_argument(const CallSite& call) {
    return std::max(width_of(call.type(0)), width_of(call.type(1)));
}

Type decimal_result(const CallSite& call, unsigned scale) {
    const unsigned precision = decimal_capacity(std::max(call.type(0).precision(), call.type(1).precision()));
    if (scale > precision) {
        throw Error(SqlState::numeric_value_out_of_range, "function {} would need scale {} in a Decimal of {} digits",
                    call.name(), scale, precision)
            .with_hint("Convert an argument to a wider Decimal, or to one of a smaller scale.");
    }
    return Type::decimal(precision, scale);
}

Type decimal_operand(const CallSite& call, std::size_t index, const Type& result, unsigned scale) {
    const Type& given = call.type(index);
    const bool is_ready = given.physical() == result.physical() && given.scale() == scale;
    return is_ready ? given : Type::decimal(std::max(result.precision(), 18U), scale);
}

void fail_division_by_zero() {
    throw Error(SqlState::division_by_zero, "division by zero");
}

void fail_decimal_overflow() {
    throw Error(SqlState::numeric_value_out_of_range, "decimal overflow")
        .with_hint("Convert an argument to a wider Decimal, as with toDecimal128.");
}

void register_arithmetic_functions(FunctionRegistry& registry) {
    registry.add({.name = "plus",
                  .takes = "number, date, tuple or array, and a number, an interval or the like",
                  .summary = "`a + b`. Integers widen, and wrap at 64 bits. A Decimal that overflows is an error.",
                  .example = {"plus(200, 100)", "300"},
                  .bind = bind_operator<Operator::plus>});
    registry.add({.name = "minus",
                  .takes = "number or date, number or interval or date",
                  .summary = "`a - b`. Two dates give days, and two times give seconds.",
                  .example = {"minus(1, 3)", "-2"},
                  .bind = bind_operator<Operator::minus>});
    registry.add({.name = "multiply",
                  .takes = "number, number",
                  .summary = "`a * b`. The scales of Decimals add up.",
                  .example = {"multiply(20, 30)", "600"},
                  .bind = bind_operator<Operator::multiply>});
    registry.add({.name = "negate",
                  .takes = "number or interval",
                  .summary = "`-a`.",
                  .example = {"negate(200)", "-200"},
                  .bind = bind_negate});
    registry.add({.name = "abs",
                  .takes = "number",
                  .summary = "Drops the sign.",
                  .example = {"abs(-128)", "128"},
                  .bind = bind_abs});
}

}  // namespace howdah
