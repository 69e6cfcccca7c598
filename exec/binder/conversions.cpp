#include "exec/binder/conversions.h"

#include "core/ascii.h"
#include "core/error.h"
#include "core/postgres_types.h"
#include "core/setting_list.h"
#include "exec/functions/postgres/cast.h"

namespace howdah::binder {

namespace {

/// `value` without Nullable. It fails on a NULL.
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

/// Whether `value` is a constant in PostgreSQL's notation for arrays that may have a NULL in it.
bool may_spell_null_element(const Expression& value) {
    if (!is_untyped_text(value) || value.constant.is_null(0)) {
        return false;
    }
    const std::string_view text = trim_spaces(value.constant.string_at(0));
    return text.starts_with('{') && ast::lower_case(text).find("null") != std::string::npos;
}

Type with_nullable_elements(const Type& type) {
    if (type.id() == TypeId::array) {
        return Type::array(with_nullable_elements(type.element()));
    }
    return type.is_nested() ? type : type.nullable();
}

}  // namespace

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

Type union_type(const Type& left, const Type& right, std::string_view column) {
    if (const auto common = common_type(left, right)) {
        return *common;
    }
    throw Error(SqlState::datatype_mismatch, "UNION types {} and {} of column \"{}\" cannot be matched", left.name(),
                right.name(), column);
}

ExpressionPointer as_nullable(const ExpressionPointer& value, const Settings& settings) {
    return make_cast(value, value->type.nullable(), CastMode::convert, settings);
}

Expressions fields_of(const ExpressionPointer& value, const Settings& settings) {
    if (value->type.id() != TypeId::tuple || value->type.fields().empty()) {
        return {value};
    }
    if (value->is_call("tuple")) {
        return value->arguments;
    }
    Expressions fields;
    for (std::size_t i = 1; i <= value->type.fields().size(); ++i) {
        fields.push_back(
            make_call("tupleElement", {value, make_constant(TypeId::uint64, Value::integer(i))}, settings));
    }
    return fields;
}

bool is_untyped_text(const Expression& value) {
    return value.is_constant() && value.type.id() == TypeId::string && !is_json(value.type);
}

ExpressionPointer explicit_cast(ExpressionPointer value, const Type& target, const Environment& environment) {
    const Settings& settings = environment.settings;
    const Type& source = value->type;
    // Any array of PostgreSQL's may hold NULLs.
    if (settings.postgres_manners && target.id() == TypeId::array && !target.has_flavour() &&
        may_spell_null_element(*value)) {
        return make_cast(value, with_nullable_elements(target), CastMode::convert, settings);
    }
    if (FunctionPointer cast = means_postgres(settings) ? bind_postgres_cast(source, target, settings) : nullptr) {
        return make_call(std::move(cast), {value}, settings);
    }
    // A cast to the type that the value has still takes off its mark.
    const bool only_relabels = source == target && source.mark() != TypeMark::none;
    value = only_relabels ? make_call(bind_cast(source, target, CastMode::convert, settings), {value}, settings)
                          : make_cast(value, target, CastMode::convert, settings);
    const bool keeps_nulls =
        target.is_nullable() || settings.postgres_manners || is_switched_on(settings, "cast_keep_nullable");
    return value->type.is_nullable() && !keeps_nulls ? reject_nulls(value, settings) : value;
}

}  // namespace howdah::binder
