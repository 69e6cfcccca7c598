#include "pgwire/types.h"

#include <algorithm>
#include <array>

namespace howdah::pgwire {
namespace {

struct PostgresType {
    Oid oid;
    Oid array;
    std::int16_t size;
    TypeId declared;
};

constexpr std::array<PostgresType, 21> postgres_types = {{
    {Oid::boolean, Oid{1000}, 1, TypeId::boolean},
    {Oid::bytea, Oid{1001}, -1, TypeId::bytea},
    {Oid::name, Oid{1003}, 64, TypeId::string},
    {Oid::int8, Oid{1016}, 8, TypeId::int64},
    {Oid::int2, Oid{1005}, 2, TypeId::int16},
    {Oid::int4, Oid{1007}, 4, TypeId::int32},
    {Oid::text, Oid{1009}, -1, TypeId::string},
    {Oid::oid, Oid{1028}, 4, TypeId::uint32},
    {Oid::json, Oid{199}, -1, TypeId::nothing},
    {Oid::float4, Oid{1021}, 4, TypeId::float32},
    {Oid::float8, Oid{1022}, 8, TypeId::float64},
    {Oid::inet, Oid{1041}, -1, TypeId::nothing},
    {Oid::bpchar, Oid{1014}, -1, TypeId::string},
    {Oid::varchar, Oid{1015}, -1, TypeId::string},
    {Oid::date, Oid{1182}, 4, TypeId::date32},
    {Oid::timestamp, Oid{1115}, 8, TypeId::date_time64},
    {Oid::timestamptz, Oid{1185}, 8, TypeId::date_time64},
    {Oid::interval, Oid{1187}, 16, TypeId::nothing},
    {Oid::numeric, Oid{1231}, -1, TypeId::decimal},
    {Oid::uuid, Oid{2951}, 16, TypeId::uuid},
    {Oid::jsonb, Oid{3807}, -1, TypeId::nothing},
}};

const PostgresType* find_type(Oid oid, Oid PostgresType::* field = &PostgresType::oid) {
    const auto* found = std::ranges::find(postgres_types, oid, field);
    return found == postgres_types.end() ? nullptr : found;
}

}  // namespace

Oid travels_as(const Type& type) {
    switch (type.id()) {
        case TypeId::boolean: return Oid::boolean;
        case TypeId::uint8: return type.mark() == TypeMark::predicate ? Oid::boolean : Oid::int2;
        case TypeId::int8:
        case TypeId::int16: return Oid::int2;
        case TypeId::uint16:
        case TypeId::int32: return Oid::int4;
        case TypeId::uint32:
        case TypeId::int64: return Oid::int8;
        case TypeId::uint64: return type.mark() == TypeMark::count ? Oid::int8 : Oid::numeric;
        case TypeId::decimal: return Oid::numeric;
        case TypeId::float32: return Oid::float4;
        case TypeId::float64: return Oid::float8;
        case TypeId::bytea: return Oid::bytea;
        case TypeId::uuid: return Oid::uuid;
        case TypeId::ipv4:
        case TypeId::ipv6: return Oid::inet;
        case TypeId::date:
        case TypeId::date32: return Oid::date;
        case TypeId::date_time:
        case TypeId::date_time64: return Oid::timestamptz;
        case TypeId::interval: return Oid::interval;
        case TypeId::array:
            return type.element().is_nested() ? Oid::json : find_type(travels_as(type.element()))->array;
        case TypeId::tuple:
        case TypeId::map: return Oid::json;
        default: return Oid::text;
    }
}

std::int32_t type_modifier(const Type& type) {
    constexpr std::int32_t header_bytes = 4;  // PostgreSQL adds them to every modifier.
    return type.id() == TypeId::decimal
               ? static_cast<std::int32_t>(type.precision() << 16 | type.scale()) + header_bytes
               : -1;
}

std::int16_t type_size(Oid oid) {
    const PostgresType* type = find_type(oid);
    return type != nullptr ? type->size : std::int16_t{-1};
}

std::optional<Oid> element_of(Oid oid) {
    const PostgresType* type = find_type(oid, &PostgresType::array);
    return type != nullptr ? std::optional(type->oid) : std::nullopt;
}

Type declared_type(Oid oid) {
    if (const auto element = element_of(oid)) {
        const Type type = declared_type(*element);
        return type.id() == TypeId::nothing ? type : Type::array(type);
    }
    const PostgresType* type = find_type(oid);
    const TypeId id = type != nullptr ? type->declared : TypeId::nothing;
    switch (id) {
        case TypeId::decimal: return Type::decimal(max_decimal_digits, 0);  // Each value brings its own scale.
        case TypeId::date_time64: return Type::date_time64(6);
        default: return id;
    }
}

}  // namespace howdah::pgwire
