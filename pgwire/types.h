// The PostgreSQL types that values travel as.
#pragma once
#include <cstdint>
#include <optional>

#include "core/type.h"

namespace howdah::pgwire {

/// PostgreSQL's numbers for its scalar types. Array types have numbers too, which `element_of` knows.
enum class Oid : std::uint32_t {
    unspecified = 0,
    boolean = 16,
    bytea = 17,
    name = 19,
    int8 = 20,
    int2 = 21,
    int4 = 23,
    text = 25,
    oid = 26,
    json = 114,
    float4 = 700,
    float8 = 701,
    unknown = 705,
    inet = 869,
    bpchar = 1042,
    varchar = 1043,
    date = 1082,
    timestamp = 1114,
    timestamptz = 1184,
    interval = 1186,
    numeric = 1700,
    uuid = 2950,
    jsonb = 3802,
};

enum class ValueFormat : std::int16_t { text = 0, binary = 1 };

/// Binary dates and timestamps count from 2000-01-01, which is this many days after 1970.
inline constexpr std::int32_t postgres_epoch_days = 10'957;
inline constexpr std::int64_t microseconds_per_second = 1'000'000;

/// A binary numeric is its count of digits, the weight of the first, its sign and its scale, then the digits: all of
/// 16 bits. A digit is four decimal places.
inline constexpr unsigned numeric_digit_places = 4;
inline constexpr unsigned numeric_base = 10'000;
inline constexpr std::uint16_t numeric_negative = 0x4000;

/// A binary inet is its family, its mask's bits, whether it is a cidr and its size, then the address: all bytes.
inline constexpr std::uint8_t inet_family_v4 = 2;
inline constexpr std::uint8_t inet_family_v6 = 3;

Oid travels_as(const Type& type);
/// The type modifier of RowDescription: a Decimal's precision and scale, else -1.
std::int32_t type_modifier(const Type& type);
/// The bytes of a value, or -1 where they vary.
std::int16_t type_size(Oid oid);
/// Nothing unless `oid` is an array type.
std::optional<Oid> element_of(Oid oid);

/// The type of a parameter that the client declared as `oid`, or `nothing` if its place in the statement decides.
Type declared_type(Oid oid);

}  // namespace howdah::pgwire
