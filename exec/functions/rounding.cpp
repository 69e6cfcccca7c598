// Rounding to a number of decimal places. The result has the argument's type.
#include <cmath>

#include "exec/functions/conversion/conversion.h"
#include "exec/functions/numbers/arithmetic.h"

namespace howdah {
namespace {

enum class Rounding : std::uint8_t { nearest, half_to_even, down, up, toward_zero };

template <Rounding Mode, typename T>
T round_whole(T value) {
    return Mode == Rounding::down          ? std::floor(value)
           : Mode == Rounding::up          ? std::ceil(value)
           : Mode == Rounding::toward_zero ? std::trunc(value)
                                           : std::nearbyint(value);
}

template <Rounding Mode, typename T>
Vector round_floats(const Vector& values, int places) {
    const auto factor =
        static_cast<T>(std::pow(10, std::min(std::abs(places), std::numeric_limits<T>::max_exponent10)));
    if (places < 0) {
        return map_values<T, T>(values, [factor](T value) { return round_whole<Mode>(value / factor) * factor; });
    }
    return map_values<T, T>(values, [factor](T value) {
        return std::isinf(value * factor) ? value : round_whole<Mode>(value * factor) / factor;
    });
}

Int128 round_to_multiple(Int128 value, Int128 step, Rounding mode) {
    const Int128 remainder = value % step;
    const Int128 distance = remainder < 0 ? -remainder : remainder;
    const bool rounds_half_away = mode == Rounding::nearest || value / step % 2 != 0;
    const bool goes_away = mode == Rounding::down          ? remainder < 0
                           : mode == Rounding::up          ? remainder > 0
                           : mode == Rounding::toward_zero ? false
                           : distance == step - distance   ? rounds_half_away
                                                           : distance > step - distance;
    return value - remainder + (goes_away ? (value < 0 ? -step : step) : 0);
}

Vector round_exact(const Vector& values, const Type& type, int dropped_digits, Rounding mode) {
    if (dropped_digits <= 0) {
        return values;
    }
    const Int128 step = power_of_ten(std::min<unsigned>(dropped_digits, max_decimal_digits));
    const Int128 limit = power_of_ten(type.is_integer() ? max_decimal_digits : type.precision());
    const auto round = [&](Int128 value) {
        const Int128 rounded = round_to_multiple(value, step, mode);
        if (!type.is_integer() && (rounded >= limit || rounded <= -limit)) {
            fail_decimal_overflow();
        }
        return rounded;
    };
    return convert_numbers(map_values<Int128, Int128>(convert_numbers(values, Physical::i128), round), type.physical());
}

template <Rounding Mode>
BoundFunction bind_rounding(const CallSite& call) {
    call.require(call.size() <= 2 && call.type(0).is_number());
    const int places = call.size() > 1 ? std::clamp<std::int64_t>(call.constant_integer(1), -400, 400) : 0;
    Type type = call.type(0);
    if (type.id() == TypeId::decimal) {
        type = Type::decimal(decimal_capacity(type.precision()), type.scale());  // 9.99 may round to 10.
    }
    const auto round = [=](const Vector& values) {
        return type.id() == TypeId::float64 ? round_floats<Mode, double>(values, places)
               : type.id() == TypeId::float32
                   ? round_floats<Mode, float>(values, places)
                   : round_exact(values, type, static_cast<int>(type.scale()) - places, Mode);
    };
    return {.result = type, .kernel = on_first(round), .may_throw = type.id() == TypeId::decimal};
}

}  // namespace

void register_rounding_functions(FunctionRegistry& registry) {
    registry.add({.name = "round",
                  .takes = "number[, places]",
                  .summary = "Rounds to the nearest. Halves go to even for floats, and away from zero for the others.",
                  .example = {"round(3.14159, 2)", "3.14"},
                  .bind = bind_rounding<Rounding::nearest>});
    registry.add({.name = "roundBankers",
                  .takes = "number[, places]",
                  .summary = "Rounds to the nearest, and halves to even.",
                  .example = {"roundBankers(25, -1)", "20"},
                  .bind = bind_rounding<Rounding::half_to_even>});
    registry.add({.name = "floor",
                  .takes = "number[, places]",
                  .summary = "Rounds down.",
                  .example = {"floor(-1.5)", "-2"},
                  .bind = bind_rounding<Rounding::down>});
    registry.add({.name = "ceil",
                  .aliases = {"ceiling"},
                  .takes = "number[, places]",
                  .summary = "Rounds up.",
                  .example = {"ceil(1.21, 1)", "1.3"},
                  .bind = bind_rounding<Rounding::up>});
    registry.add({.name = "trunc",
                  .aliases = {"truncate"},
                  .takes = "number[, places]",
                  .summary = "Rounds toward zero.",
                  .example = {"trunc(-1.5)", "-1"},
                  .bind = bind_rounding<Rounding::toward_zero>});
}

}  // namespace howdah
