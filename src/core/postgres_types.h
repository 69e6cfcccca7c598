// PostgreSQL's types: the one table behind the wire protocol, pg_type and type names.
#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/type.h"

namespace howdah {

/// PostgreSQL's numbers for its scalar types. Array types have numbers too, which `element_of` knows.
enum class Oid : std::uint32_t {
    unspecified = 0,
    boolean = 16,
    bytea = 17,
    character = 18,  // "char": one byte.
    name = 19,
    int8 = 20,
    int2 = 21,
    int2vector = 22,
    int4 = 23,
    regproc = 24,
    text = 25,
    oid = 26,
    xid = 28,
    oidvector = 30,
    json = 114,
    xml = 142,
    pg_node_tree = 194,
    cidr = 650,
    float4 = 700,
    float8 = 701,
    unknown = 705,
    inet = 869,
    aclitem = 1033,
    bpchar = 1042,
    varchar = 1043,
    date = 1082,
    time = 1083,
    timestamp = 1114,
    timestamptz = 1184,
    interval = 1186,
    numeric = 1700,
    regprocedure = 2202,
    regclass = 2205,
    regtype = 2206,
    record = 2249,
    anyarray = 2277,
    no_value = 2278,  // void
    uuid = 2950,
    pg_lsn = 3220,
    jsonb = 3802,
    regnamespace = 4089,
    regrole = 4096,
};

struct PostgresType {
    Oid oid;
    Oid array;                  // Unspecified if it has none.
    std::string_view name;      // As in pg_type: `int4`.
    std::string_view sql_name;  // As `format_type` gives it: `integer`.
    std::int16_t size;          // -1 where it varies.
    char category;              // As in pg_type.
    TypeId stored_as;           // `nothing` if Howdah has no such type.
};

std::span<const PostgresType> postgres_types();
/// Null for an array type or an unknown number.
const PostgresType* find_postgres_type(Oid oid);
/// By either of its names, in lower case. `char` is `bpchar` in SQL, and `"char"` with its quotes is the one byte.
const PostgresType* find_postgres_type(std::string_view name);
/// Nothing unless `oid` is an array type.
std::optional<Oid> element_of(Oid oid);

/// Howdah's type for one of PostgreSQL's, arrays included, or `nothing` if there is none.
Type type_of_oid(Oid oid);
Oid travels_as(const Type& type);
/// Of RowDescription and pg_attribute: a Decimal's precision and scale, a varchar's length, else -1.
std::int32_t type_modifier(const Type& type);
/// Without that limit, where it is one of PostgreSQL's types that would cut or round a value.
Type without_modifier(const Type& type);
/// Whether it is `json` or `jsonb`.
bool is_json(const Type& type);
/// The bytes of a value, or -1 where they vary.
std::int16_t type_size(Oid oid);
/// As PostgreSQL's function of this name: `numeric(9,2)`, `text[]`, or `???`.
std::string format_type(Oid oid, std::int32_t modifier = -1);

/// Gives the values of a type such as `regclass` their text. Thread-safe.
class ObjectNames {
public:
    virtual ~ObjectNames() = default;
    virtual std::optional<std::string> name_of(std::uint32_t oid) const = 0;
    /// Throws if nothing has this name, which may be quoted and qualified.
    virtual std::uint32_t oid_of(std::string_view name) const = 0;
};

}  // namespace howdah
