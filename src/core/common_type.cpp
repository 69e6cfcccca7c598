#include <algorithm>

#include "core/postgres_types.h"
#include "core/type.h"

namespace howdah {
namespace {

std::size_t bytes_of(const Type& type) {
    return width_of(type.physical());
}

std::optional<Type> common_integer(const Type& left, const Type& right) {
    if (left.is_signed() == right.is_signed()) {
        return Type::integer(left.is_signed(), std::max(bytes_of(left), bytes_of(right)));
    }
    const auto signed_bytes = [](const Type& type) {
        return type.is_signed() || type.mark() == TypeMark::count ? bytes_of(type) : 2 * bytes_of(type);
    };
    const std::size_t bytes = std::max(signed_bytes(left), signed_bytes(right));
    const std::size_t most_bytes = left.is_wide_integer() || right.is_wide_integer() ? 16 : 8;
    return bytes <= most_bytes ? std::optional(Type::integer(true, bytes)) : std::nullopt;
}

/// An integer needs a float of twice its width.
std::optional<Type> common_float(const Type& left, const Type& right) {
    const auto float_bytes = [](const Type& type) { return type.is_float() ? bytes_of(type) : 2 * bytes_of(type); };
    const std::size_t bytes = std::max(float_bytes(left), float_bytes(right));
    if (bytes > 8) {
        return std::nullopt;
    }
    return bytes <= 4 ? TypeId::float32 : TypeId::float64;
}

/// The result has 9, 18 or 38 digits: the first that holds the whole digits of both beside the larger scale.
std::optional<Type> common_decimal(const Type& left, const Type& right) {
    if (left.is_float() || right.is_float() || left.is_wide_integer() || right.is_wide_integer()) {
        return std::nullopt;
    }
    const unsigned scale = std::max(left.scale(), right.scale());
    const auto digits_of = [&](const Type& type) -> unsigned {
        if (type.id() == TypeId::decimal) {
            return type.precision();
        }
        return scale + std::to_string(static_cast<std::uint64_t>(range_of(type.physical())->max)).size();
    };
    const unsigned digits = std::max(digits_of(left), digits_of(right));
    for (const unsigned precision : {9U, 18U, max_decimal_digits}) {
        if (digits <= precision) {
            return Type::decimal(precision, scale);
        }
    }
    return std::nullopt;
}

std::optional<Type> common_number(const Type& left, const Type& right) {
    if (left.id() == TypeId::decimal || right.id() == TypeId::decimal) {
        return common_decimal(left, right);
    }
    return left.is_float() || right.is_float() ? common_float(left, right) : common_integer(left, right);
}

Type common_time(const Type& left, const Type& right) {
    if (left.is_date() && right.is_date()) {
        return left.has_flavour() || right.has_flavour() ? type_of_oid(Oid::date) : TypeId::date32;
    }
    if ((left.is_timestamp() || left.is_date()) && (right.is_timestamp() || right.is_date())) {
        return Type::timestamp();
    }
    if (left.is_timestamp() || right.is_timestamp()) {
        return Type::date_time64(std::max(left.scale(), right.scale()), (left.is_timestamp() ? right : left).zone());
    }
    const auto either_is = [&](TypeId id) { return left.id() == id || right.id() == id; };
    const bool right_leads = left.is_date() || right.scale() > left.scale();
    const TimeZone* zone = right_leads ? right.zone() : left.zone();
    if (either_is(TypeId::date_time64) || either_is(TypeId::date32)) {
        return Type::date_time64(std::max(left.scale(), right.scale()), zone);
    }
    return Type::date_time(zone);
}

std::optional<Type> common_tuple(const Type& left, const Type& right) {
    if (left.fields().size() != right.fields().size()) {
        return std::nullopt;
    }
    std::vector<Type> fields;
    for (std::size_t i = 0; i < left.fields().size(); ++i) {
        std::optional<Type> field = common_type(left.fields()[i], right.fields()[i]);
        if (!field) {
            return std::nullopt;
        }
        fields.push_back(std::move(*field));
    }
    std::vector<std::string> names;
    if (std::ranges::equal(left.field_names(), right.field_names())) {
        names.assign(left.field_names().begin(), left.field_names().end());
    }
    return Type::tuple(std::move(fields), std::move(names));
}

std::optional<Type> common_nested(const Type& left, const Type& right) {
    if (left.id() == TypeId::tuple) {
        return common_tuple(left, right);
    }
    const std::optional<Type> element = common_type(left.element(), right.element());
    if (!element) {
        return std::nullopt;
    }
    return left.id() == TypeId::array ? Type::array(*element) : Type::map(element->fields()[0], element->fields()[1]);
}

/// A label's number changes when another is added before it, so two versions of a declared enum meet by their labels.
Type common_labels(const Type& left, const Type& right) {
    const bool left_has_more = left.enum_entries().size() > right.enum_entries().size();
    const Type& wider = left_has_more ? left : right;
    const auto is_in_wider = [&](const EnumEntry& entry) { return wider.enum_number(entry.name).has_value(); };
    return std::ranges::all_of((left_has_more ? right : left).enum_entries(), is_in_wider) ? wider.bare()
                                                                                           : TypeId::string;
}

std::optional<Type> common_bare_type(const Type& left, const Type& right) {
    const auto both = [&](auto has_property) { return has_property(left) && has_property(right); };
    if (left.is_nested() && left.id() == right.id() &&
        !(left.has_flavour() && right.has_flavour() && left.bare() == right.bare())) {
        return common_nested(left, right);
    }
    if (left.bare() == right.bare()) {
        return left.bare();
    }
    if ((left.has_flavour() || right.has_flavour()) && left.id() == TypeId::uint32 && right.id() == TypeId::uint32) {
        return type_of_oid(Oid::oid);
    }
    if (both([](const Type& type) { return type.id() == TypeId::boolean || type.mark() == TypeMark::predicate; })) {
        return TypeId::boolean;
    }
    if (both([](const Type& type) { return type.id() == TypeId::interval; }) &&
        (left.interval_unit() < IntervalUnit::month) == (right.interval_unit() < IntervalUnit::month)) {
        return Type::interval(std::min(left.interval_unit(), right.interval_unit()));
    }
    if (both(
            [](const Type& type) { return type.id() == TypeId::interval || type.id() == TypeId::postgres_interval; })) {
        return TypeId::postgres_interval;
    }
    if (both([](const Type& type) { return type.is_number(); })) {
        return common_number(left, right);
    }
    if (both([](const Type& type) { return type.is_number() || type.id() == TypeId::numeric; })) {
        return left.is_float() || right.is_float() ? TypeId::float64 : TypeId::numeric;
    }
    if (both([](const Type& type) { return type.id() == TypeId::inet || travels_as(type) == Oid::inet; }) &&
        (left.id() == TypeId::inet || right.id() == TypeId::inet)) {
        return TypeId::inet;
    }
    if (left.id() == TypeId::time && right.id() == TypeId::time) {
        return TypeId::time;
    }
    if (both([](const Type& type) { return type.is_date() || type.is_date_time(); })) {
        return common_time(left, right);
    }
    if (left.declared_name() != nullptr && right.declared_name() != nullptr) {
        return common_labels(left, right);
    }
    if (both([](const Type& type) { return type.is_enum() || type.is_integer(); })) {
        const auto number_of = [](const Type& type) {
            return type.is_enum() ? Type::integer(true, bytes_of(type)) : type;
        };
        return common_integer(number_of(left), number_of(right));
    }
    if (both([](const Type& type) { return type.is_string() || type.is_enum(); })) {
        return left.id() == TypeId::bytea || right.id() == TypeId::bytea ? TypeId::bytea : TypeId::string;
    }
    return std::nullopt;
}

}  // namespace

std::optional<Type> common_type(const Type& left, const Type& right) {
    const bool nullable = left.is_nullable() || right.is_nullable();
    if (left.id() == TypeId::nothing || right.id() == TypeId::nothing) {
        return (left.id() == TypeId::nothing ? right : left).nullable(nullable);
    }
    const std::optional<Type> common = common_bare_type(left, right);
    if (!common) {
        return std::nullopt;
    }
    return common->nullable(nullable)
        .low_cardinality(left.is_low_cardinality() && right.is_low_cardinality())
        .marked(left.mark() == right.mark() ? left.mark() : TypeMark::none);
}

}  // namespace howdah
