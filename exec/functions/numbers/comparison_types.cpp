#include "exec/functions/numbers/comparison_types.h"

#include "core/postgres_types.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/kernel.h"

namespace howdah {
namespace {

unsigned whole_digits(const Type& type) {
    constexpr std::array<unsigned, 5> by_width = {3, 5, 10, 20, 39};
    return type.is_decimal() ? type.precision() - type.scale() : by_width[std::countr_zero(width_of(type))];
}

std::optional<Type> common_number(const Type& left, const Type& right) {
    if (left.is_float() || right.is_float()) {
        const auto loses_bits = [](const Type& type) {
            return !type.is_float() && !type.is_decimal() && width_of(type) >= 8;
        };
        return loses_bits(left) || loses_bits(right) ? std::nullopt : std::optional<Type>(TypeId::float64);
    }
    if (left.is_integer() && right.is_integer()) {
        return common_type(left, right).value_or(TypeId::int128);
    }
    if (!left.is_decimal() && !right.is_decimal()) {
        return common_type(left, right);
    }
    const unsigned scale = std::max(left.scale(), right.scale());
    const unsigned digits = scale + std::max(whole_digits(left), whole_digits(right));
    return digits <= max_decimal_digits ? std::optional(Type::decimal(digits <= 18 ? 18 : max_decimal_digits, scale))
                                        : std::nullopt;
}

Type common_time(const Type& left, const Type& right) {
    if (left.is_date() && right.is_date()) {
        return left.has_flavour() || right.has_flavour() ? type_of_oid(Oid::date) : TypeId::date32;
    }
    const auto is_instant = [](const Type& type) { return type.is_date_time() && !type.is_timestamp(); };
    if (!is_instant(left) && !is_instant(right)) {
        return Type::timestamp();
    }
    const Type& instant = is_instant(left) ? left : right;
    const bool are_alike = left.id() == right.id() && left.scale() == right.scale();
    return are_alike ? without_modifier(instant)
                     : Type::date_time64(std::max(left.scale(), right.scale()), instant.zone());
}

/// Enums, instants, intervals and IPv4 addresses compare with numbers as the numbers that they are stored as.
bool counts_as_number(const Type& type) {
    return type.is_number() || type.is_enum() || type.is_date_time() || type.id() == TypeId::ipv4 ||
           type.id() == TypeId::interval;
}

std::vector<Type> common_types(const CallSite& call, const Type& left, const Type& right) {
    const auto both = [](const Type& type) { return std::vector{type, type}; };
    const auto is_text = [](const Type& type) { return type.is_string() || type.is_enum(); };
    const auto is_address = [](const Type& type) { return type.id() == TypeId::ipv4 || type.id() == TypeId::ipv6; };
    if (left == right) {
        return both(left);
    }
    if (is_date_or_time(left) && is_date_or_time(right)) {
        return both(common_time(left, right));
    }
    if (left.is_string() && right.is_string()) {
        for (const Oid oid : {Oid::jsonb, Oid::bpchar, Oid::bytea}) {
            if (travels_as(left) == oid || travels_as(right) == oid) {
                return both(type_of_oid(oid));
            }
        }
    }
    if (is_text(left) && is_text(right) && (left.declared_name() == nullptr || right.declared_name() == nullptr)) {
        return both(left.is_enum() && right.is_enum() ? TypeId::int16 : TypeId::string);
    }
    if (is_interval(left) && is_interval(right)) {
        // Only PostgreSQL takes a month for 30 days.
        const Type common = *common_type(left, right);
        call.require(common.id() == TypeId::interval || left.id() != right.id() || call.settings().postgres_manners);
        return both(common);
    }
    if (is_address(left) && is_address(right)) {
        return both(TypeId::ipv6);
    }
    if (counts_as_number(left) && counts_as_number(right) && (left.is_number() || right.is_number())) {
        const std::optional<Type> common = common_number(*number_behind(left), *number_behind(right));
        return common ? both(*common) : std::vector{*number_behind(left), *number_behind(right)};
    }
    const std::optional<Type> common = common_type(left, right);
    call.require(common.has_value());
    return both(*common);
}

/// What text is read as when it stands beside a value of type `other`: a type that loses none of its digits.
Type type_for_text(const CallSite& call, std::string_view text, const Type& other) {
    const std::size_t point = std::min(text.find('.'), text.size());
    const std::size_t fraction_digits = std::min(text.find_first_not_of("0123456789", point + 1), text.size()) - point;
    const unsigned scale = std::max<std::size_t>(fraction_digits, 1) - 1;
    if ((other.has_flavour() && !other.is_decimal()) || other.is_date()) {
        return other.is_date() ? Type::timestamp()
                               : without_modifier(other);  // A zone in the text must not move the day.
    }
    if (other.id() == TypeId::decimal || (other.is_integer() && other.id() != TypeId::boolean)) {
        return Type::decimal(max_decimal_digits, other.is_integer()
                                                     ? std::min(scale, 18U)
                                                     : std::clamp(scale, other.scale(), max_decimal_digits));
    }
    if (is_date_or_time(other)) {
        return Type::date_time64(std::clamp(scale, other.scale(), 9U), other.zone());
    }
    // A name that an Enum lacks equals none of its values, but has no place in their order.
    const bool tests_equality = call.name() == "equals" || call.name() == "notEquals";
    return other.is_enum() && other.declared_name() == nullptr && tests_equality && !other.enum_number(text)
               ? TypeId::string
               : without_modifier(other);
}

/// Whether `constant`, which means `meaning`, still means that when cast to `type`.
bool converts_exactly(const CallSite& call, const Vector& constant, const Vector& meaning, const Type& type) {
    if (type.is_integer() && constant.type().is_integer() && type.id() != TypeId::boolean) {
        return range_of(type.physical())->contains(constant.value_at(0).as_integer());
    }
    if (type == TypeId::string || type.is_nested() || is_interval(type)) {
        return false;
    }
    try {
        const Vector converted = cast_vector(constant, type, CastMode::assign, call.settings());
        const InnerCall equals("equals", {{type}, {meaning.type()}}, call.settings());
        return *equals({converted, meaning}).values<std::uint8_t>() != 0;
    } catch (const Error& error) {
        if (!sqlstate_code(error.state()).starts_with("22")) {  // The class of values that do not fit.
            throw;
        }
        return false;
    }
}

}  // namespace

std::optional<int> order_beside_distant_date(const CallSite& call) {
    const std::size_t side = call.type(0).is_string() ? 0 : 1;
    if (!call.type(side).is_string() || !call.is_constant(side) || !call.type(1 - side).is_date_time() ||
        call.type(1 - side).scale() < 9) {
        return std::nullopt;
    }
    const std::string text = call.constant_string(side);
    const bool starts_with_year = text.size() >= 10 && text.find_first_not_of("0123456789") == 4 && text[4] == '-';
    if (!starts_with_year || (text >= "1678" && text < "2263")) {
        return std::nullopt;
    }
    return (text < "1678") == (side == 0) ? -1 : 1;
}

std::vector<Type> comparison_types(const CallSite& call) {
    std::vector<Type> types = call.types();
    for (const std::size_t side : {1, 0}) {
        const Type& other = call.type(1 - side);
        const bool is_text = types[side].is_string() && !other.is_string();
        if (types[side] == other || !call.is_constant(side) || (call.is_constant(1 - side) && !is_text)) {
            continue;
        }
        const Vector& constant = *call.argument(side).constant;
        if (constant.is_null(0)) {
            return is_text ? std::vector{other, other} : common_types(call, types[0], types[1]);
        }
        const Vector value = constant.without_nulls();
        if (is_text) {
            types[side] = type_for_text(call, value.string_at(0), other);
        }
        const Vector meaning = cast_vector(value, types[side], CastMode::assign, call.settings());
        const std::vector<Type> common = common_types(call, types[0], types[1]);
        const bool keeps_type = common[0] != other && converts_exactly(call, value, meaning, other);
        return keeps_type ? std::vector{other, other} : common;
    }
    return common_types(call, types[0], types[1]);
}

}  // namespace howdah
