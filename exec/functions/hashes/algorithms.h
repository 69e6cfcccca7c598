// The hashes of ClickHouse for which no library has the same version.
#pragma once
#include <bit>
#include <cstdint>
#include <string_view>

#include "core/numeric.h"

namespace howdah {

/// CityHash 1.0.2, whose results differ from those of later versions.
std::uint64_t city_hash64(std::string_view bytes);
UInt128 city_hash128(std::string_view bytes);
/// CityHash's way of making one hash of two.
std::uint64_t city_combine(std::uint64_t first, std::uint64_t second);

/// SipHash-2-4 with a key of zeros.
std::uint64_t sip_hash64(std::string_view bytes);
/// ClickHouse's own widening of it: the final state, folded in half.
UInt128 sip_hash128(std::string_view bytes);
/// The widening that SipHash's authors defined.
UInt128 sip_hash128_reference(std::string_view bytes);

std::uint32_t murmur2_32(std::string_view bytes, std::uint32_t seed);
std::uint64_t murmur2_64(std::string_view bytes, std::uint64_t seed);

/// The last step of MurmurHash3.
constexpr std::uint64_t murmur_mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 33)) * 0xFF51AFD7ED558CCD;
    bits = (bits ^ (bits >> 33)) * 0xC4CEB9FE1A85EC53;
    return bits ^ (bits >> 33);
}

constexpr std::uint64_t int_hash64(std::uint64_t number) noexcept {
    return murmur_mix(number ^ 0x4CF2D2BAAE6DA887);
}

/// Thomas Wang's mix of 64 bits into 32, with rotations for its shifts.
constexpr std::uint32_t int_hash32(std::uint64_t number) noexcept {
    std::uint64_t mixed = number ^ 0x75D9543DE018BF45;
    mixed = ~mixed + (mixed << 18);
    mixed = (mixed ^ std::rotr(mixed, 31)) * 21;
    mixed = (mixed ^ std::rotr(mixed, 11)) * 65;
    return mixed ^ std::rotr(mixed, 22);
}

}  // namespace howdah
