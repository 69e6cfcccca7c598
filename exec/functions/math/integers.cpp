// Divisors, powers and digits of integers, and rounding to a list of steps.
#include <cmath>

#include "exec/functions/conversion/conversion.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Word = std::uint64_t;

UInt128 magnitude(Int128 value) {
    return value < 0 ? -static_cast<UInt128>(value) : value;
}

UInt128 greatest_divisor(UInt128 left, UInt128 right) {
    return (left | right) >> 64 == 0 ? std::gcd(static_cast<Word>(left), static_cast<Word>(right))
                                     : std::gcd(left, right);
}

/// As in ClickHouse, a zero and a number whose size does not fit are refused, and the result is twice as wide.
template <bool Multiple>
BoundFunction bind_common(const CallSite& call) {
    call.require(call.size() == 2 && std::ranges::all_of(call.types(), [](const Type& type) {
                     return type.is_integer() || type.is_wide_integer();
                 }));
    const std::size_t width = std::max(width_of(call.type(0)), width_of(call.type(1)));
    const Type result =
        Type::integer(call.type(0).is_signed() || call.type(1).is_signed(), width < 8 ? 2 * width : width);
    const auto size_of = [name = call.name()](const Vector& values) {
        const bool is_signed = values.type().is_signed();
        const UInt128 most_negative =
            is_signed && width_of(values.type()) >= 8 ? UInt128{1} << (8 * width_of(values.type()) - 1) : 0;
        return map_values<UInt128, Int128>(convert_numbers(values, Physical::i128), [&](Int128 value) {
            const UInt128 size = is_signed ? magnitude(value) : value;
            if (size == 0 || size == most_negative) {
                throw Error(SqlState::numeric_value_out_of_range,
                            "function {} takes neither 0 nor the most negative number", name);
            }
            return size;
        });
    };
    const auto compute = [=](const Vector& left, const Vector& right) {
        return convert_numbers(
            map_pairs<UInt128, UInt128>(size_of(left), size_of(right),
                                        [](UInt128 first, UInt128 second) {
                                            return Multiple ? first / greatest_divisor(first, second) * second
                                                            : greatest_divisor(first, second);
                                        }),
            result.physical());
    };
    return {.result = result, .kernel = on_pair(compute), .may_throw = true};
}

Word power_of_two(double exponent) noexcept {
    return !(exponent >= 0) ? 0 : exponent >= 64 ? UINT64_MAX : Word{1} << static_cast<int>(exponent);
}

Word ten_to_the(double exponent) noexcept {
    return !(exponent >= 0) ? 0
           : exponent >= 20 ? UINT64_MAX
                            : static_cast<Word>(power_of_ten(static_cast<unsigned>(exponent)));
}

Word factorial(std::int64_t number) {
    if (number > 20) {
        throw Error(SqlState::numeric_value_out_of_range, "the factorial of {} does not fit 64 bits", number);
    }
    Word product = 1;
    for (; number > 1; --number) {
        product *= number;
    }
    return product;
}

BoundFunction bind_count_digits(const CallSite& call) {
    call.require(call.size() == 1 && call.type(0).is_number() && !call.type(0).is_float());
    const auto count = [is_signed = call.type(0).is_signed()](const Vector& values) {
        return map_values<std::uint8_t, Int128>(convert_numbers(values, Physical::i128), [=](Int128 value) {
            const UInt128 size = (is_signed ? magnitude(value) : value) | 1;
            const unsigned estimate = std::bit_width(size) * 1233 >> 12;  // The logarithm, or one more.
            return estimate + (size >= static_cast<UInt128>(power_of_ten(estimate)) ? 1 : 0);
        });
    };
    return {.result = TypeId::uint8, .kernel = on_first(count)};
}

BoundFunction bind_round_to_power(const CallSite& call) {
    call.require(call.size() == 1 && (call.type(0).is_integer() || call.type(0).is_float()));
    const auto round = [](const Vector& values) {
        return visit_number(values.type().physical(), [&]<typename T>() {
            return map_values<T, T>(values, [](T value) -> T {
                if constexpr (std::is_floating_point_v<T>) {
                    return value == 0 || !std::isfinite(value) ? value
                                                               : std::copysign(std::exp2(std::logb(value)), value);
                } else {
                    return value <= 0 ? 0 : std::bit_floor(static_cast<Word>(value));
                }
            });
        });
    };
    return {.result = call.type(0), .kernel = on_first(round)};
}

/// The greatest of the sorted `steps` that is not above `value`, or else the first.
template <typename T>
T step_below(std::span<const T> steps, T value) {
    return steps[std::ranges::count_if(steps.subspan(1), [=](T step) { return step <= value; })];
}

std::uint16_t round_duration(double seconds) noexcept {
    static constexpr auto steps =
        std::to_array<double>({0, 1, 10, 30, 60, 120, 180, 240, 300, 600, 1200, 1800, 3600, 7200, 18000, 36000});
    return static_cast<std::uint16_t>(step_below<double>(steps, seconds));
}

std::uint8_t round_age(double years) noexcept {
    static constexpr auto steps = std::to_array<double>({0, 17, 18, 25, 35, 45, 55});
    return static_cast<std::uint8_t>(years >= 1 && years < 18 ? 17 : step_below<double>(steps, years));
}

BoundFunction bind_round_down(const CallSite& call) {
    call.require(call.size() == 2 && call.type(0).is_number() && call.type(1).id() == TypeId::array &&
                 call.type(1).element().is_number() && !call.type(1).element().is_nullable() && call.is_constant(1));
    const Type type = call.common_type_of(std::array{call.type(0), call.type(1).element()});
    const Vector list =
        cast_vector(call.argument(1).constant->without_nulls(), Type::array(type), CastMode::convert, call.settings())
            .compact();
    call.require(list.elements().size() > 0);
    return {.result = type,
            .parameters = {type},
            .kernel = visit_number(type.physical(), [&]<typename T>() {
                std::vector<T> steps(list.elements().values<T>(), list.elements().values<T>() + list.elements().size());
                call.require(std::ranges::none_of(steps, [](T step) { return std::isnan(static_cast<double>(step)); }));
                std::ranges::sort(steps);
                return on_first([steps](const Vector& values) {
                    return map_values<T, T>(values, [&](T value) {
                        return *(std::upper_bound(steps.begin() + 1, steps.end(), value) - 1);
                    });
                });
            })};
}

}  // namespace

void register_integer_functions(FunctionRegistry& registry) {
    registry.add({.name = "gcd",
                  .takes = "integer, integer",
                  .summary = "The greatest common divisor.",
                  .example = {"gcd(12, 18)", "6"},
                  .bind = bind_common<false>});
    registry.add({.name = "lcm",
                  .takes = "integer, integer",
                  .summary = "The least common multiple.",
                  .example = {"lcm(12, 18)", "36"},
                  .bind = bind_common<true>});
    registry.add({.name = "intExp2",
                  .takes = "number",
                  .summary = "2 to that power, as UInt64.",
                  .example = {"intExp2(10)", "1024"},
                  .bind = row_kernel<power_of_two>});
    registry.add({.name = "intExp10",
                  .takes = "number",
                  .summary = "10 to that power, as UInt64.",
                  .example = {"intExp10(3)", "1000"},
                  .bind = row_kernel<ten_to_the>});
    registry.add({.name = "factorial",
                  .takes = "integer up to 20",
                  .summary = "The product of the numbers from 1 to it.",
                  .example = {"factorial(5)", "120"},
                  .bind = row_kernel<factorial>});
    registry.add({.name = "countDigits",
                  .takes = "integer or Decimal",
                  .summary = "Counts the decimal digits, those of the scale included.",
                  .example = {"countDigits(-120)", "3"},
                  .bind = bind_count_digits});
    registry.add({.name = "roundToExp2",
                  .takes = "number",
                  .summary = "Rounds down to a power of two.",
                  .example = {"roundToExp2(100)", "64"},
                  .bind = bind_round_to_power});
    registry.add({.name = "roundDuration",
                  .takes = "seconds",
                  .summary = "Rounds down to a usual length of a visit.",
                  .example = {"roundDuration(100)", "60"},
                  .bind = row_kernel<round_duration>});
    registry.add({.name = "roundAge",
                  .takes = "years",
                  .summary = "Rounds to 0, 17, 18, 25, 35, 45 or 55.",
                  .example = {"roundAge(30)", "25"},
                  .bind = row_kernel<round_age>});
    registry.add({.name = "roundDown",
                  .takes = "number, constant array",
                  .summary = "Rounds down to an element, or up to the least.",
                  .example = {"roundDown(7, [0, 5, 10])", "5"},
                  .bind = bind_round_down});
}

}  // namespace howdah
