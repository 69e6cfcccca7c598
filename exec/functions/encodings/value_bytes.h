// Values of a fixed width as the bytes that ClickHouse would hold for them.
#pragma once
#include "core/vector.h"

namespace howdah {

/// The bytes of one value: 4 for a Decimal32, though Howdah holds 8. Requires: neither a string nor nested.
std::size_t clickhouse_width(const Type& type);

/// Flat strings that view the little-endian bytes of each value. Requires: neither strings nor nested.
Vector little_endian_bytes(const Vector& values);

/// The same from the highest byte down, as addresses and UUIDs are written.
Vector big_endian_bytes(const Vector& values);

/// Reads strings of 16 bytes as UInt128, from the highest byte down.
Vector from_big_endian(const Vector& strings);

constexpr UInt128 swap_bytes(UInt128 value) {
    return UInt128{__builtin_bswap64(value)} << 64 | __builtin_bswap64(value >> 64);
}

}  // namespace howdah
