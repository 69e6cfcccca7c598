#include "exec/binder/literals.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>

#include "core/ascii.h"
#include "core/text.h"

namespace howdah::binder {

namespace {

/// `digits` times ten to the power of minus `scale`.
struct ExactNumber {
    Int128 digits = 0;
    int scale = 0;
};

/// Nothing for `inf` and `nan`, and past 38 digits.
std::optional<ExactNumber> read_exactly(std::string_view text, bool keep_zeros) {
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative ? 1 : 0);
    std::int16_t exponent = 0;
    if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
        const std::string_view power = text.substr(mark + (text[mark + 1] == '+' ? 2 : 1));
        if (std::from_chars(power.begin(), power.end(), exponent).ec != std::errc()) {
            return std::nullopt;
        }
        text = text.substr(0, mark);
    }
    const std::size_t point = std::min(text.find('.'), text.size());
    while (text.size() > point && ((text.ends_with('0') && !keep_zeros) || text.ends_with('.'))) {
        text.remove_suffix(1);
    }

    ExactNumber number{.scale = static_cast<int>(text.size() > point ? text.size() - point - 1 : 0) - exponent};
    const Int128 full = power_of_ten(max_decimal_digits - 1);
    for (const char digit : text) {
        if (digit != '.' && (digit < '0' || digit > '9' || number.digits >= full)) {
            return std::nullopt;
        }
        number.digits = digit == '.' ? number.digits : number.digits * 10 + (digit - '0');
    }
    for (; number.scale < 0 && number.digits < full; ++number.scale) {
        number.digits *= 10;
    }
    number.digits = negative ? -number.digits : number.digits;
    return number.scale >= 0 && number.scale <= static_cast<int>(max_decimal_digits) ? std::optional(number)
                                                                                     : std::nullopt;
}

std::optional<Type> narrowest_integer(Int128 value, bool postgres_meaning) {
    for (const std::size_t bytes : {1, 2, 4, 8}) {
        Type type = Type::integer(value < 0 || postgres_meaning, bytes);
        if ((bytes >= 4 || !postgres_meaning) && range_of(type.physical())->contains(value)) {
            return type;
        }
    }
    return std::nullopt;
}

ExpressionPointer bind_number(const ast::Literal& literal, const Type* expected, bool postgres_meaning) {
    const bool is_integer = literal.kind == ast::LiteralKind::integer;
    if (is_integer && expected && expected->is_wide_integer()) {
        const Vector text = Vector::constant(TypeId::string, Value::string(literal.text), 1);
        if (const Vector wide = from_text(text, expected->bare(), {}, OnBadText::give_null); !wide.is_null(0)) {
            return make_constant(wide.without_nulls());
        }
    }
    if (expected && expected->id() == TypeId::numeric) {
        return bind_number(literal, nullptr, true);
    }
    const bool needs_digits =
        postgres_meaning || (expected && (expected->id() == TypeId::decimal || (is_integer && expected->is_integer())));
    if (const auto exact = is_integer || needs_digits ? read_exactly(literal.text, postgres_meaning) : std::nullopt) {
        if (const auto type = is_integer ? narrowest_integer(exact->digits, postgres_meaning) : std::nullopt) {
            return make_constant(*type, Value::integer(exact->digits));
        }
        if (needs_digits) {
            return make_constant(Type::decimal(max_decimal_digits, exact->scale), Value::integer(exact->digits));
        }
    }
    if (postgres_meaning && is_ascii_digit(literal.text.back())) {
        const Vector text = Vector::constant(TypeId::string, Value::string(literal.text), 1);
        return make_constant(from_text(text, TypeId::numeric, {}));
    }
    double value = 0;
    fast_float::from_chars(literal.text.data(), literal.text.data() + literal.text.size(), value);
    return make_constant(TypeId::float64, Value::real(value));
}

}  // namespace

ExpressionPointer bind_literal(const ast::Literal& literal, const Type* expected, bool postgres_meaning) {
    switch (literal.kind) {
        case ast::LiteralKind::null: return make_constant(Type(TypeId::nothing).nullable(), Value());
        case ast::LiteralKind::boolean:
            return make_constant(TypeId::boolean, Value::integer(literal.text == "true" ? 1 : 0));
        case ast::LiteralKind::string: return make_constant(TypeId::string, Value::string(literal.text));
        default: return bind_number(literal, expected, postgres_meaning);
    }
}

}  // namespace howdah::binder
