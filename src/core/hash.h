#pragma once
#include <cstdint>
#include <span>
#include <string_view>

#include "core/numeric.h"

namespace howdah {
class Vector;

/// XXH3. It is stored on disk, beside dictionaries and as checksums, so it never changes.
std::uint64_t hash_bytes(std::string_view bytes);

/// Spreads an integer over all 64 bits, for hash tables.
inline std::uint64_t hash_integer(std::uint64_t value) {
    const UInt128 product = static_cast<UInt128>(value ^ 0x2d358dccaa6c78a5) * 0x9e3779b97f4a7c15;
    return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
}

inline std::uint64_t combine_hashes(std::uint64_t first, std::uint64_t second) {
    return hash_integer(first * 0xd6e8feb86659fd93 + second);
}

/// Hashes each row of `columns`, of any layout, so that rows which `compare_rows` calls equal hash alike.
/// Whether a type is Nullable makes no difference. Requires: at least one column.
void hash_rows(std::span<const Vector> columns, std::uint64_t* hashes);

}  // namespace howdah
