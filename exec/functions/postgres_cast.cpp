#include "exec/functions/postgres_cast.h"

#include "exec/functions/kernel.h"

namespace howdah {
namespace {

/// Floats go to the even integer, and all else goes away from zero.
BoundFunction rounded(const Type& from, const Type& to, const Settings& settings) {
    const bool is_exact = from.id() == TypeId::decimal || (from.is_float() && to.is_integer());
    const Type finer = is_exact ? from : Type::decimal(max_decimal_digits, to.scale() + 1);
    const Vector places = Vector::constant(TypeId::uint8, Value::integer(to.scale()), 1);
    const InnerCall round("pg_round", {{finer}, {places.type(), places}}, settings);
    BoundFunction function =
        followed_by(*bind_cast(from, finer, CastMode::assign, settings), round.result(),
                    [=](const Vector& values) { return round({values, places.repeat(0, values.size())}); });
    function.may_throw = true;
    return followed_by_cast(function, to, settings);
}

std::optional<BoundFunction> cast_bare(const Type& from, const Type& to, const Settings& settings) {
    const bool is_whole = to.is_integer() && to.is_signed();
    const bool may_round = to.id() == TypeId::decimal && to.precision() < max_decimal_digits;
    if ((is_whole || may_round) &&
        (from.is_float() || (from.is_number() && from.scale() > to.scale()) || (may_round && from.is_string()))) {
        return rounded(from, to, settings);
    }
    if (to.is_decimal() && from.is_number()) {
        return *bind_cast(from, to, CastMode::assign, settings);
    }
    if (is_whole && (from.is_string() || (from.is_integer() && !from.has_flavour()))) {
        return *bind_cast(from, to, CastMode::assign, settings);
    }
    if (to.id() == TypeId::string &&
        (from.id() == TypeId::decimal || from.id() == TypeId::bytea || from.is_date_time() || from.is_nested())) {
        const FunctionPointer fit = bind_cast(TypeId::string, to, CastMode::convert, settings);
        const auto write = [fit, options = TextOptions{TextStyle::postgres, settings.time_zone}](const Vector& values) {
            return call_function(*fit, std::array{to_text(values, options)}, values.size());
        };
        return BoundFunction{.result = to, .kernel = on_first(write), .may_throw = fit->may_throw};
    }
    return std::nullopt;
}

}  // namespace

FunctionPointer bind_postgres_cast(const Type& from, const Type& to, const Settings& settings) {
    std::optional<BoundFunction> function = cast_bare(from.bare(), to.bare(), settings);
    if (!function) {
        return nullptr;
    }
    function->name = "pg_cast";
    function->result = to.nullable(from.is_nullable() || to.is_nullable());
    function->parameters = {from};
    return std::make_shared<const BoundFunction>(std::move(*function));
}

}  // namespace howdah
