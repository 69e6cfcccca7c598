#include "exec/binder/conversions.h"

#include "core/error.h"

namespace howdah::binder {

Type predicate_type() {
    return Type(TypeId::uint8).marked(TypeMark::predicate);
}

Type type_for_equality(const Type& left, const Type& right, std::string_view where) {
    if (const auto common = common_type(left.bare(), right.bare())) {
        return common->bare();
    }
    if (left.is_integer() && right.is_integer()) {
        constexpr unsigned digits_of_64_bits = 20;
        return Type::decimal(digits_of_64_bits, 0);
    }
    if (left.is_number() && right.is_number()) {
        return TypeId::float64;
    }
    if (left.is_enum() || right.is_enum()) {
        const Type& other = left.is_enum() ? right : left;
        if (other.is_string() || other.is_enum() || other.is_integer()) {
            return other.is_integer() ? TypeId::int64 : TypeId::string;
        }
    }
    if (left.is_string() != right.is_string()) {
        return left.is_string() ? right.bare() : left.bare();
    }
    throw Error(SqlState::datatype_mismatch, "{} cannot match types {} and {}", where, left.name(), right.name());
}

ExpressionPointer cast_keeping_nulls(const ExpressionPointer& value, const Type& to, const Settings& settings) {
    return value->type.bare() == to ? value : make_cast(value, to, CastMode::convert, settings);
}

ExpressionPointer reject_nulls(const ExpressionPointer& value, const Settings& settings) {
    BoundFunction function{.name = "rejectNulls",
                           .result = value->type.nullable(false),
                           .parameters = {value->type},
                           .handles_nulls = true,
                           .may_throw = true};
    function.kernel = [](std::span<const Vector> arguments, std::size_t rows) {
        const Vector& values = arguments[0];
        for (std::size_t row = 0; row < rows; ++row) {
            if (values.is_null(row)) {
                throw Error(SqlState::not_null_violation, "cannot cast NULL to type {}", values.type().bare().name())
                    .with_hint("Cast to Nullable({}).", values.type().bare().name());
            }
        }
        return values.without_nulls();
    };
    return make_call(std::make_shared<const BoundFunction>(std::move(function)), {value}, settings);
}

}  // namespace howdah::binder
