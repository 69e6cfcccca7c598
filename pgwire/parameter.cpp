#include "pgwire/parameter.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/text.h"

namespace howdah::pgwire {
namespace {

/// The most decimal places of any number in `text`, such as 3 for `{1.5,2.25E-1}`.
unsigned decimal_places(std::string_view text) {
    constexpr std::string_view number_characters = "0123456789.eE+-";
    std::int64_t most = 0;
    while (!text.empty()) {
        const std::string_view number = text.substr(0, text.find_first_not_of(number_characters));
        const std::string_view mantissa = number.substr(0, number.find_first_of("eE"));
        std::string_view exponent_text = number.substr(mantissa.size());
        exponent_text.remove_prefix(std::min(exponent_text.find_first_not_of("eE+"), exponent_text.size()));
        int exponent = 0;
        std::from_chars(exponent_text.begin(), exponent_text.end(), exponent);
        const std::size_t point = mantissa.find('.');
        const std::int64_t written = point == std::string_view::npos ? 0 : mantissa.size() - point - 1;
        most = std::max(most, written - exponent);
        text.remove_prefix(std::min(number.size() + 1, text.size()));
    }
    return std::min<std::int64_t>(most, max_decimal_digits);
}

/// Whether no number in `text` is NaN, infinite or very long.
bool fits_decimal(std::string_view text) {
    return text.find_first_of("aAiI") == std::string_view::npos &&
           (text.starts_with('{') || text.size() <= max_decimal_digits);
}

/// A declared numeric has the scale of its value, and a declared array may hold NULLs: neither is known before Bind.
Type type_of_value(const Parameter& parameter, std::string_view text) {
    const auto element_oid = element_of(parameter.declared);
    const Oid scalar_oid = element_oid.value_or(parameter.declared);
    Type scalar = declared_type(scalar_oid);
    if (scalar.id() == TypeId::nothing || (!element_oid && scalar_oid != Oid::numeric)) {
        return parameter.type;
    }
    if (scalar_oid == Oid::numeric) {
        scalar = fits_decimal(text) ? Type::decimal(max_decimal_digits, decimal_places(text)) : TypeId::numeric;
    }
    return element_oid ? Type::array(scalar.nullable(text.find("NULL") != std::string_view::npos)) : scalar;
}

/// Integers past int8 travel as numeric, which some drivers write as `5.0`.
void drop_zero_fraction(std::string& text) {
    if (const std::size_t last = text.find_last_not_of('0'); last != std::string::npos && text[last] == '.') {
        text.resize(last);
    }
}

}  // namespace

Type declared_type(Oid oid) {
    const Oid scalar = element_of(oid).value_or(oid);
    if (scalar == Oid::numeric) {  // A Decimal compares with a column as it is stored.
        const Type decimal = Type::decimal(max_decimal_digits, 0);
        return scalar == oid ? decimal : Type::array(decimal);
    }
    // JSON is also how tuples and maps travel, so its place decides.
    return scalar == Oid::json ? Type() : type_of_oid(oid);
}

Vector decode_parameter(const Parameter& parameter, std::optional<std::string_view> bytes, ValueFormat format,
                        const TimeZone& zone) {
    if (!bytes) {
        return Vector::defaults(parameter.type.nullable(), 1);
    }
    std::string text = format == ValueFormat::binary ? binary_to_text(*bytes, parameter.oid()) : std::string(*bytes);
    const Type type = type_of_value(parameter, text);
    if (travels_as(type) == Oid::numeric && !type.is_decimal() && type.id() != TypeId::numeric) {
        drop_zero_fraction(text);
    }
    return from_text(Vector::from_strings(TypeId::string, std::array<std::string_view, 1>{text}), type,
                     {.style = TextStyle::postgres, .zone = &zone});
}

}  // namespace howdah::pgwire
