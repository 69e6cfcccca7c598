// Products and quotients at a chosen scale, and numbers as text with a chosen scale.
#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>
#include <cmath>

#include "exec/functions/numbers/arithmetic.h"
#include "exec/functions/numbers/families.h"
#include "exec/functions/string_writer.h"

namespace howdah {
namespace {

/// Holds a product of two Decimals and a power of ten of twice their digits.
using Huge = boost::multiprecision::int512_t;

/// `left * right * 10^digits / divisor`, cut to a whole number.
Int128 scaled_ratio(Int128 left, Int128 right, int digits, Int128 divisor) {
    if (divisor == 0) {
        fail_division_by_zero();
    }
    const auto small = [](Int128 number) { return number > -(Int128{1} << 42) && number < Int128{1} << 42; };
    if (small(left) && small(right) && small(divisor) && std::abs(digits) <= 12) {
        return left * right * power_of_ten(std::max(digits, 0)) / (divisor * power_of_ten(std::max(-digits, 0)));
    }
    const Huge factor = pow(Huge(10), std::abs(digits));
    const Huge ratio =
        Huge(left) * Huge(right) * (digits > 0 ? factor : 1) / (Huge(divisor) * (digits < 0 ? factor : 1));
    if (abs(ratio) >= Huge(power_of_ten(max_decimal_digits))) {
        fail_decimal_overflow();
    }
    return static_cast<Int128>(ratio);
}

template <bool Divides>
BoundFunction bind_at_scale(const CallSite& call) {
    call.require(call.size() <= 3 && call.type(0).is_decimal() && call.type(1).is_decimal());
    const auto left = static_cast<int>(call.type(0).scale());
    const auto right = static_cast<int>(call.type(1).scale());
    const std::int64_t scale = call.size() > 2 ? call.constant_integer(2) : std::max(left, right);
    call.require(scale >= 0 && scale <= max_decimal_digits);
    const auto compute = [digits = static_cast<int>(scale) - left + (Divides ? right : -right)](Int128 x, Int128 y) {
        return Divides ? scaled_ratio(x, 1, digits, y) : scaled_ratio(x, y, digits, 1);
    };
    return {.result = Type::decimal(max_decimal_digits, scale),
            .parameters = {Type::decimal(max_decimal_digits, left), Type::decimal(max_decimal_digits, right)},
            .kernel = on_pair(
                [compute](const Vector& x, const Vector& y) { return map_pairs<Int128, Int128>(x, y, compute); }),
            .may_throw = true};
}

/// Rounds the digits of a number's text, halves away from zero, or pads them with zeros.
void write_at_scale(StringWriter& out, std::string_view number, std::size_t scale) {
    const std::size_t point = std::min(number.find('.'), number.size());
    std::string text(number.substr(0, scale > 0 ? point + 1 + scale : point));
    text.append(scale > 0 && point == number.size() ? "." : "").resize(scale > 0 ? point + 1 + scale : point, '0');
    bool carries = point + 1 + scale < number.size() && number[point + 1 + scale] >= '5';
    const std::size_t first = text.starts_with('-') ? 1 : 0;
    for (std::size_t i = text.size(); carries && i-- > first;) {
        if (text[i] != '.') {
            carries = text[i] == '9';
            text[i] = static_cast<char>(carries ? '0' : text[i] + 1);
        }
    }
    out.append(carries ? text.insert(first, "1") : text);
}

Vector decimal_strings(const Vector& numbers, const Vector& scales) {
    constexpr std::int64_t most_digits = 77;
    const bool is_float = numbers.type().is_float();
    const Vector texts = is_float ? Vector() : to_text(numbers, {});
    StringWriter out(numbers.size());
    for (std::size_t row = 0; row < numbers.size(); ++row) {
        const std::int64_t scale = Rows<std::int64_t>(scales)[row];
        if (scale < 0 || scale > most_digits || (is_float && !std::isfinite(Rows<double>(numbers)[row]))) {
            throw Error(SqlState::numeric_value_out_of_range,
                        "toDecimalString needs a finite number and a scale from 0 to {}", most_digits);
        }
        if (is_float) {
            std::array<char, 400> digits;  // The largest double has 309.
            out.append({digits.begin(), std::to_chars(digits.begin(), digits.end(), Rows<double>(numbers)[row],
                                                      std::chars_format::fixed, static_cast<int>(scale))
                                            .ptr});
        } else {
            write_at_scale(out, texts.string_at(row), scale);
        }
        out.end_row();
    }
    return out.finish();
}

BoundFunction bind_decimal_string(const CallSite& call) {
    const Type& given = call.type(0);
    call.require(call.size() == 2 && given.is_number() && call.type(1).is_integer());
    return {.result = TypeId::string,
            .parameters = {given.is_float()                ? TypeId::float64
                           : given.id() == TypeId::boolean ? TypeId::uint8
                                                           : given,
                           TypeId::int64},
            .kernel = on_pair(decimal_strings),
            .may_throw = true};
}

}  // namespace

void register_decimal_functions(FunctionRegistry& registry) {
    registry.add({.name = "multiplyDecimal",
                  .takes = "Decimal, Decimal[, scale up to 38]",
                  .summary = "The exact product, cut to the scale: by default the larger of the two.",
                  .example = {"multiplyDecimal(toDecimal32(1.5, 1), toDecimal32(1.25, 2))", "1.87"},
                  .bind = bind_at_scale<false>});
    registry.add({.name = "divideDecimal",
                  .takes = "Decimal, Decimal[, scale up to 38]",
                  .summary = "The exact quotient, cut to the scale: by default the larger of the two.",
                  .example = {"divideDecimal(toDecimal32(1, 1), toDecimal32(3, 2), 5)", "0.33333"},
                  .bind = bind_at_scale<true>});
    registry.add({.name = "toDecimalString",
                  .takes = "number, scale",
                  .summary = "The number's text, rounded or padded to that many digits after the point.",
                  .example = {"toDecimalString(toDecimal32(9.995, 3), 2)", "10.00"},
                  .bind = bind_decimal_string});
}

}  // namespace howdah
