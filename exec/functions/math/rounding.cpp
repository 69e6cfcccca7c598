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

template <typename T>
T round_to_multiple(T value, T step, Rounding mode) {
    const T remainder = value % step;
    const T distance = remainder < 0 ? -remainder : remainder;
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
    const std::optional<IntegerRange> range = type.is_decimal() ? std::optional(decimal_range(type)) : std::nullopt;
    const auto round = [&](Int128 value) {
        constexpr Int128 narrow = INT64_MAX / 2;  // Division of 128 bits is several times slower.
        const Int128 rounded = value > -narrow && value < narrow && step < narrow
                                   ? round_to_multiple<std::int64_t>(value, step, mode)
                                   : round_to_multiple(value, step, mode);
        if (range && !range->contains(rounded)) {
            fail_decimal_overflow();
        }
        return rounded;
    };
    return convert_numbers(map_values<Int128, Int128>(convert_numbers(values, Physical::i128), round), type.physical());
}

template <Rounding Mode>
Vector round_values(const Vector& values, const Type& type, std::int64_t any_places) {
    const int places = std::clamp<std::int64_t>(any_places, -400, 400);
    switch (type.id()) {
        case TypeId::float64: return round_floats<Mode, double>(values, places);
        case TypeId::float32: return round_floats<Mode, float>(values, places);
        default: return round_exact(values, type, static_cast<int>(type.scale()) - places, Mode);
    }
}

template <Rounding Mode>
BoundFunction bind_rounding(const CallSite& call) {
    call.require(call.size() <= 2 && call.type(0).is_number() && (call.size() == 1 || call.type(1).is_integer()));
    Type type = call.type(0);
    if (type.id() == TypeId::decimal) {
        type = Type::decimal(decimal_capacity(type.precision()), type.scale());  // 9.99 may round to 10.
    }
    const auto round = [type](Arguments arguments, std::size_t rows) {
        if (arguments.size() == 1 || arguments[1].is_constant()) {
            return round_values<Mode>(arguments[0], type,
                                      arguments.size() == 1 ? 0 : *arguments[1].values<std::int64_t>());
        }
        std::vector<Vector> pieces;
        const auto* places = arguments[1].values<std::int64_t>();
        for (std::size_t begin = 0, end = 0; begin < rows; begin = end) {
            end =
                std::find_if(places + begin, places + rows, [&](std::int64_t each) { return each != places[begin]; }) -
                places;
            pieces.push_back(
                round_values<Mode>(arguments[0].slice(begin, end - begin), type, places[begin]).with_type(type));
        }
        return concatenate(type, pieces);
    };
    std::vector<Type> parameters = {call.type(0), TypeId::int64};
    parameters.resize(call.size());
    return {.result = type, .parameters = parameters, .kernel = round, .may_throw = type.id() == TypeId::decimal};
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
