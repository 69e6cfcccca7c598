#include "core/postgres_types.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace howdah {
namespace {

constexpr std::uint32_t declared_array_bit = 1U << 29;  // Sets the array of a declared type apart from that type.
constexpr std::int32_t modifier_header = 4;             // PostgreSQL adds it to every length and precision.

constexpr auto types = std::to_array<PostgresType>({
    {Oid::boolean, Oid{1000}, "bool", "boolean", 1, 'B', TypeId::boolean},
    {Oid::bytea, Oid{1001}, "bytea", "bytea", -1, 'U', TypeId::bytea},
    {Oid::character, Oid{1002}, "char", "\"char\"", 1, 'Z', TypeId::string},
    {Oid::name, Oid{1003}, "name", "name", 64, 'S', TypeId::string},
    {Oid::int8, Oid{1016}, "int8", "bigint", 8, 'N', TypeId::int64},
    {Oid::int2, Oid{1005}, "int2", "smallint", 2, 'N', TypeId::int16},
    {Oid::int2vector, Oid{1006}, "int2vector", "int2vector", -1, 'A', TypeId::array},
    {Oid::int4, Oid{1007}, "int4", "integer", 4, 'N', TypeId::int32},
    {Oid::regproc, Oid{1008}, "regproc", "regproc", 4, 'N', TypeId::uint32},
    {Oid::text, Oid{1009}, "text", "text", -1, 'S', TypeId::string},
    {Oid::oid, Oid{1028}, "oid", "oid", 4, 'N', TypeId::uint32},
    {Oid::xid, Oid{1011}, "xid", "xid", 4, 'U', TypeId::uint32},
    {Oid::oidvector, Oid{1013}, "oidvector", "oidvector", -1, 'A', TypeId::array},
    {Oid::json, Oid{199}, "json", "json", -1, 'U', TypeId::string},
    {Oid::xml, Oid{143}, "xml", "xml", -1, 'U', TypeId::string},
    {Oid::pg_node_tree, Oid{}, "pg_node_tree", "pg_node_tree", -1, 'Z', TypeId::string},
    {Oid::cidr, Oid{651}, "cidr", "cidr", -1, 'I', TypeId::inet},
    {Oid::float4, Oid{1021}, "float4", "real", 4, 'N', TypeId::float32},
    {Oid::float8, Oid{1022}, "float8", "double precision", 8, 'N', TypeId::float64},
    {Oid::unknown, Oid{}, "unknown", "unknown", -2, 'X', TypeId::nothing},
    {Oid::inet, Oid{1041}, "inet", "inet", -1, 'I', TypeId::inet},
    {Oid::aclitem, Oid{1034}, "aclitem", "aclitem", 12, 'U', TypeId::string},
    {Oid::bpchar, Oid{1014}, "bpchar", "character", -1, 'S', TypeId::string},
    {Oid::varchar, Oid{1015}, "varchar", "character varying", -1, 'S', TypeId::string},
    {Oid::date, Oid{1182}, "date", "date", 4, 'D', TypeId::date32},
    {Oid::time, Oid{1183}, "time", "time without time zone", 8, 'D', TypeId::time},
    {Oid::timestamp, Oid{1115}, "timestamp", "timestamp without time zone", 8, 'D', TypeId::date_time64},
    {Oid::timestamptz, Oid{1185}, "timestamptz", "timestamp with time zone", 8, 'D', TypeId::date_time64},
    {Oid::interval, Oid{1187}, "interval", "interval", 16, 'T', TypeId::postgres_interval},
    {Oid::numeric, Oid{1231}, "numeric", "numeric", -1, 'N', TypeId::numeric},
    {Oid::regprocedure, Oid{2207}, "regprocedure", "regprocedure", 4, 'N', TypeId::uint32},
    {Oid::regclass, Oid{2210}, "regclass", "regclass", 4, 'N', TypeId::uint32},
    {Oid::regtype, Oid{2211}, "regtype", "regtype", 4, 'N', TypeId::uint32},
    {Oid::record, Oid{2287}, "record", "record", -1, 'P', TypeId::nothing},
    {Oid::anyarray, Oid{}, "anyarray", "anyarray", -1, 'P', TypeId::string},
    {Oid::no_value, Oid{}, "void", "void", 4, 'P', TypeId::string},
    {Oid{2279}, Oid{}, "trigger", "trigger", 4, 'P', TypeId::nothing},
    {Oid::uuid, Oid{2951}, "uuid", "uuid", 16, 'U', TypeId::uuid},
    {Oid::pg_lsn, Oid{3221}, "pg_lsn", "pg_lsn", 8, 'U', TypeId::string},
    {Oid::jsonb, Oid{3807}, "jsonb", "jsonb", -1, 'U', TypeId::string},
    {Oid::regnamespace, Oid{4090}, "regnamespace", "regnamespace", 4, 'N', TypeId::uint32},
    {Oid::regrole, Oid{4097}, "regrole", "regrole", 4, 'N', TypeId::uint32},
});

template <typename Key>
const PostgresType* find_by(Key PostgresType::* field, Key key) {
    const auto* found = std::ranges::find(types, key, field);
    return found == types.end() || key == Key{} ? nullptr : found;
}

Oid array_of(const Type& element) {
    if (const DeclaredName* declared = element.declared_name()) {
        return Oid{static_cast<std::uint32_t>(declared->oid) | declared_array_bit};
    }
    const PostgresType* type = find_postgres_type(travels_as(element));
    const bool is_document = element.is_nested() && !element.has_flavour();
    return is_document ? Oid::json : (type->array == Oid::unspecified ? find_postgres_type(Oid::text) : type)->array;
}

}  // namespace

std::span<const PostgresType> postgres_types() {
    return types;
}

const PostgresType* find_postgres_type(Oid oid) {
    return find_by(&PostgresType::oid, oid);
}

const PostgresType* find_postgres_type(std::string_view name) {
    constexpr auto aliases = std::to_array<std::pair<std::string_view, Oid>>(
        {{"char", Oid::bpchar}, {"int", Oid::int4}, {"decimal", Oid::numeric}, {"float", Oid::float8}});
    for (const auto& [alias, oid] : aliases) {
        if (alias == name) {
            return find_postgres_type(oid);
        }
    }
    const PostgresType* type = find_by(&PostgresType::name, name);
    return type != nullptr ? type : find_by(&PostgresType::sql_name, name);
}

std::optional<Oid> element_of(Oid oid) {
    if (const auto number = static_cast<std::uint32_t>(oid); (number & declared_array_bit) != 0) {
        return Oid{number & ~declared_array_bit};
    }
    const PostgresType* type = find_by(&PostgresType::array, oid);
    return type != nullptr ? std::optional(type->oid) : std::nullopt;
}

Type type_of_oid(Oid oid) {
    if (const std::optional<Oid> element = element_of(oid)) {
        const Type type = type_of_oid(*element);
        return type.id() == TypeId::nothing ? type : Type::array(type);
    }
    const PostgresType* type = find_postgres_type(oid);
    switch (const TypeId id = type != nullptr ? type->stored_as : TypeId::nothing) {
        case TypeId::string: return oid == Oid::text ? id : Type(id).flavoured(oid);
        case TypeId::date32:
        case TypeId::uint32: return Type(id).flavoured(oid);
        case TypeId::inet: return oid == Oid::cidr ? Type(id).flavoured(oid) : id;
        case TypeId::array:
            return Type::array(type_of_oid(oid == Oid::oidvector ? Oid::oid : Oid::int2)).flavoured(oid);
        case TypeId::date_time64: return oid == Oid::timestamp ? Type::timestamp() : Type::date_time64(6);
        default: return id;
    }
}

Oid travels_as(const Type& type) {
    if (const DeclaredName* declared = type.declared_name()) {
        return declared->oid;
    }
    if (type.has_flavour()) {
        return type.flavour();
    }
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
        case TypeId::uint128:
        case TypeId::int128:
        case TypeId::numeric:
        case TypeId::decimal: return Oid::numeric;
        case TypeId::float32: return Oid::float4;
        case TypeId::float64: return Oid::float8;
        case TypeId::aggregate_function:
        case TypeId::bytea: return Oid::bytea;
        case TypeId::uuid: return Oid::uuid;
        case TypeId::inet:
        case TypeId::ipv4:
        case TypeId::ipv6: return Oid::inet;
        case TypeId::date:
        case TypeId::date32: return Oid::date;
        case TypeId::time: return Oid::time;
        case TypeId::date_time:
        case TypeId::date_time64: return Oid::timestamptz;
        case TypeId::interval:
        case TypeId::postgres_interval: return Oid::interval;
        case TypeId::array: return array_of(type.element());
        case TypeId::tuple:
        case TypeId::map: return Oid::json;
        default: return Oid::text;
    }
}

std::int32_t type_modifier(const Type& type) {
    if (type.id() == TypeId::array && !type.element().is_nested()) {
        return type_modifier(type.element());
    }
    if (const std::optional<unsigned> digits = type.time_precision()) {
        return static_cast<std::int32_t>(*digits);
    }
    if (travels_as(type) == Oid::numeric && type.precision() > 0) {
        return static_cast<std::int32_t>(type.precision() << 16 | type.scale()) + modifier_header;
    }
    return type.max_length() > 0 ? static_cast<std::int32_t>(type.max_length()) + modifier_header : -1;
}

Type without_modifier(const Type& type) {
    const bool is_limited = type.id() == TypeId::numeric || type.max_length() > 0 || type.time_precision();
    if (!is_limited) {
        return type.is_decimal() && type.has_flavour() ? Type::decimal(max_decimal_digits, type.scale()) : type;
    }
    return type.id() == TypeId::numeric ? TypeId::numeric : type_of_oid(travels_as(type));
}

bool is_json(const Type& type) {
    return type.flavour() == Oid::json || type.flavour() == Oid::jsonb;
}

std::int16_t type_size(Oid oid) {
    const PostgresType* type = find_postgres_type(oid);
    return type != nullptr ? type->size : std::int16_t{-1};
}

std::string format_type(Oid oid, std::int32_t modifier) {
    if (const std::optional<Oid> element = element_of(oid)) {
        return format_type(*element, modifier) + "[]";
    }
    const PostgresType* type = find_postgres_type(oid);
    if (type == nullptr) {
        return oid == Oid::unspecified ? "-" : "???";
    }
    if (modifier >= modifier_header && oid == Oid::numeric) {
        return fmt::format("numeric({},{})", (modifier - modifier_header) >> 16, (modifier - modifier_header) & 0xFFFF);
    }
    if (modifier >= modifier_header && (oid == Oid::varchar || oid == Oid::bpchar)) {
        return fmt::format("{}({})", type->sql_name, modifier - modifier_header);
    }
    if (modifier >= 0 && (oid == Oid::timestamp || oid == Oid::timestamptz || oid == Oid::time)) {
        return std::string(type->sql_name).insert(type->sql_name.find(' '), fmt::format("({})", modifier));
    }
    return std::string(type->sql_name);
}

}  // namespace howdah
