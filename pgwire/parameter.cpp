#include "pgwire/parameter.h"

#include <algorithm>
#include <array>

#include "core/text.h"

namespace howdah::pgwire {
namespace {

/// A Decimal of the number's own scale where one holds it, since that compares with a column as it is stored.
Type type_of_number(std::string_view text) {
    const bool is_plain =
        text.size() <= max_decimal_digits && text.find_first_not_of("-.0123456789") == std::string_view::npos;
    const std::size_t point = text.find('.');
    return is_plain ? Type::decimal(max_decimal_digits, point == std::string_view::npos ? 0 : text.size() - point - 1)
                    : TypeId::numeric;
}

/// A declared numeric has the scale of its value, and a declared array may hold NULLs: neither is known before Bind.
Type type_of_value(const Parameter& parameter, std::string_view text) {
    if (parameter.declared == Oid::numeric) {
        return type_of_number(text);
    }
    const Type declared = element_of(parameter.declared) ? declared_type(parameter.declared) : Type();
    return declared.id() == TypeId::array
               ? Type::array(declared.element().nullable(text.find("NULL") != std::string_view::npos))
               : parameter.type;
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
    if (oid == Oid::numeric) {
        return type_of_number("0");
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
