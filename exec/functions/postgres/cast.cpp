#include "exec/functions/postgres/cast.h"

#include <cmath>

#include "core/postgres_types.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

Conversion conversion_of(const FunctionPointer& cast) {
    return {.apply = [cast](const Vector& values) { return call_function(*cast, {&values, 1}, values.size()); },
            .may_throw = cast->may_throw};
}

/// Floats go to the even integer, and Decimals away from zero.
Conversion rounding_to_integer(const Type& from, const Type& to) {
    if (from.is_float()) {
        const auto round = [](const Vector& values) {
            return map_values<double, double>(convert_numbers(values, Physical::f64),
                                              [](double x) { return std::nearbyint(x); });
        };
        return chain({.apply = round}, number_conversion(TypeId::float64, to, CastMode::assign, to));
    }
    const auto round = [one = power_of_ten(from.scale())](const Vector& values) {
        return map_values<Int128, Int128>(convert_numbers(values, Physical::i128),
                                          [one](Int128 digits) { return digits / one + digits % one / (one / 2); });
    };
    return chain({.apply = round}, number_conversion(type_storing<Int128>(), to, CastMode::assign, to));
}

std::optional<Conversion> postgres_conversion(const Type& from, const Type& to, CastMode mode,
                                              const Settings& settings) {
    if (to.is_integer() && to.is_signed() && (from.is_float() || (from.is_decimal() && from.scale() > 0))) {
        return rounding_to_integer(from, to);
    }
    if (to.id() == TypeId::string && from.mark() == TypeMark::predicate) {
        return chain({.apply = [](const Vector& flags) { return flags.with_type(TypeId::boolean); }},
                     conversion_of(bind_cast(TypeId::boolean, to, mode, settings)));
    }
    if (to.id() == TypeId::string && (from.is_decimal() || from.is_float() || from.id() == TypeId::bytea ||
                                      from.id() == TypeId::interval || from.is_date_time() || from.is_nested())) {
        const auto write = [options = TextOptions{TextStyle::postgres, settings.time_zone}](const Vector& values) {
            return to_text(values, options);
        };
        return chain({.apply = write}, conversion_of(bind_cast(TypeId::string, to, mode, settings)));
    }
    return std::nullopt;
}

FunctionPointer function_of(const std::optional<Conversion>& conversion, const Type& from, const Type& to) {
    if (!conversion) {
        return nullptr;
    }
    return std::make_shared<const BoundFunction>(
        BoundFunction{.name = "pg_cast",
                      .result = to.nullable(from.is_nullable() || to.is_nullable()),
                      .parameters = {from},
                      .kernel = on_first(*conversion),
                      .may_throw = conversion->may_throw});
}

bool has_numbers(const Type& type) {
    return type.id() == TypeId::array ? has_numbers(type.element()) : type.is_signed();
}

}  // namespace

FunctionPointer bind_postgres_cast(const Type& from, const Type& to, const Settings& settings) {
    // Numbers never wrap. Only an oid may be taken for an integer of its width.
    if (has_numbers(to) && !(from.is_integer() && from.has_flavour()) && !to.is_nullable() && from.bare() != to) {
        const bool is_of_arrays = from.id() == TypeId::array && to.id() == TypeId::array;
        const Type kept = is_of_arrays ? Type::array(to.element().nullable(from.element().is_nullable())) : to;
        BoundFunction cast = *bind_cast(from, kept.nullable(from.is_nullable()), CastMode::assign, settings);
        cast.name = "pg_cast";
        return std::make_shared<const BoundFunction>(std::move(cast));
    }
    return function_of(postgres_conversion(from.bare().marked(from.mark()), to.bare(), CastMode::convert, settings),
                       from, to);
}

FunctionPointer bind_postgres_assignment(const Type& from, const Type& to, const Settings& settings) {
    return function_of(postgres_conversion(from, to, CastMode::assign, settings), from, to);
}

}  // namespace howdah
