#include "exec/functions/conversion/accurate_cast.h"

#include "core/vector_builder.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

/// Takes values without NULLs, and gives NULL for each that does not fit.
using TryConversion = std::function<Vector(const Vector&)>;

bool is_plain_number(const Type& type) {
    return type.is_number() && !type.is_decimal() && type.id() != TypeId::boolean;
}

/// A number fits if it is still equal to itself afterwards.
TryConversion by_comparison(const Type& from, const Type& to, const Settings& settings) {
    const InnerCall differs("notEquals", {{from}, {to}}, settings);
    return [=](const Vector& values) {
        const Vector converted = convert_numbers(values, to.physical()).with_type(to).flatten();
        Vector lost = differs({values, converted});
        if (from.is_float() && to.is_float()) {
            const auto is_number = [](double value) { return !std::isnan(value); };
            lost = map_pairs<bool, std::uint8_t>(
                lost, map_values<bool, double>(convert_numbers(values, Physical::f64), is_number), std::bit_and());
        }
        return converted.with_nulls(lost.flatten().buffer());
    };
}

/// Goes row by row only once some value has failed.
TryConversion by_trial(const FunctionPointer& cast) {
    const auto attempt = [cast](const Vector& values) -> std::optional<Vector> {
        try {
            return call_function(*cast, {&values, 1}, values.size());
        } catch (const BadValue&) {
            return std::nullopt;
        }
    };
    return [attempt, result = cast->result.nullable()](const Vector& values) {
        if (const std::optional<Vector> all = attempt(values)) {
            return *all;
        }
        VectorBuilder rows(result);
        for (std::size_t row = 0; row < values.size(); ++row) {
            const std::optional<Vector> one = attempt(values.repeat(row, 1));
            rows.append_value(one ? one->value_at(0) : Value());
        }
        return rows.finish();
    };
}

TryConversion try_conversion(const Type& from, const Type& to, const Settings& settings) {
    if (is_plain_number(from) && is_plain_number(to)) {
        return by_comparison(from, to, settings);
    }
    if (from.is_string() && !to.is_string()) {
        return [cast = bind_cast(from, to.nullable(), CastMode::convert, settings)](const Vector& texts) {
            return call_function(*cast, {&texts, 1}, texts.size());
        };
    }
    return by_trial(bind_cast(from, to, to.is_decimal() ? CastMode::convert : CastMode::assign, settings));
}

Vector fail_on_nulls(const Vector& values, const Vector& converted, const Type& to) {
    for (std::size_t row = 0; converted.nulls() != nullptr && row < values.size(); ++row) {
        if (converted.is_null(row) && !(values.is_null(row) && to.is_nullable())) {
            fail_to_fit(values, row, to);
        }
    }
    return to.is_nullable() ? converted : converted.without_nulls();
}

}  // namespace

Vector zero_of(const Type& type) {
    const bool is_date32 = type.id() == TypeId::date32 && !type.is_nullable();
    return is_date32 ? Vector::constant(type, Value::integer(first_day), 1) : Vector::defaults(type, 1);
}

BoundFunction bind_accurate_cast(const CallSite& call, const Type& to, OnBadText on_bad, std::size_t fixed) {
    call.require_count(fixed, fixed + (on_bad == OnBadText::give_default ? 1 : 0));
    const Type from = call.type(0).bare();
    if (to.is_nested() && on_bad == OnBadText::fail) {
        return followed_by_cast(relabel(call.type(0), call.type(0)), to, call.settings());
    }
    call.require(!to.is_nested() || on_bad == OnBadText::give_default);
    std::vector<Type> parameters = call.types();
    if (call.size() > fixed) {
        parameters.back() = to;
    }
    const auto convert = [=, attempt = try_conversion(from, to.bare(), call.settings()), zero = zero_of(to)](
                             Arguments arguments, std::size_t rows) {
        const Vector values = arguments[0].flatten();
        const Vector tried = attempt(values.without_nulls().with_type(from)).flatten();
        const Vector converted = tried.with_nulls(either_flag(tried.null_buffer(), values.null_buffer(), rows));
        if (on_bad == OnBadText::give_default) {
            return choose(null_flags(converted), arguments.size() > fixed ? arguments[fixed] : zero.repeat(0, rows),
                          converted.without_nulls());
        }
        return on_bad == OnBadText::fail ? fail_on_nulls(values, converted, to) : converted;
    };
    return {.result = on_bad == OnBadText::give_null ? to.nullable() : to,
            .parameters = parameters,
            .kernel = convert,
            .may_throw = on_bad == OnBadText::fail};
}

}  // namespace howdah
