#include "exec/functions/hashes/algorithms.h"

#include <cstring>

namespace howdah {
namespace {

using Text = std::string_view;
using Word = std::uint64_t;
using std::rotr;

template <typename T = Word>
T load(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof(T));
    return value;
}

/// The bytes after the last whole T, as a little-endian number.
template <typename T>
T load_tail(Text bytes) {
    T tail = 0;
    for (std::size_t i = bytes.size(); i % sizeof(T) != 0; --i) {
        tail = tail << 8 | static_cast<unsigned char>(bytes[i - 1]);
    }
    return tail;
}

constexpr std::array<Word, 4> primes = {0xC3A5C85C97CB3127, 0xB492B66FBE98F273, 0x9AE16A3B2F90404F, 0xC949D7C7509E6557};

Word fold_high_bits(Word word) {
    return word ^ word >> 47;
}

Word city_up_to_16(Text bytes) {
    const Word size = bytes.size();
    if (size > 8) {
        const Word last = load(bytes.end() - 8);
        return city_combine(load(bytes.begin()), rotr(last + size, static_cast<int>(size))) ^ last;
    }
    if (size >= 4) {
        return city_combine(size + (Word{load<std::uint32_t>(bytes.begin())} << 3),
                            load<std::uint32_t>(bytes.end() - 4));
    }
    if (size == 0) {
        return primes[2];
    }
    const auto byte = [&](std::size_t i) -> Word { return static_cast<unsigned char>(bytes[i]); };
    return fold_high_bits((byte(0) + (byte(size / 2) << 8)) * primes[2] ^ (size + (byte(size - 1) << 2)) * primes[3]) *
           primes[2];
}

Word city_up_to_32(Text bytes) {
    const Word first = load(bytes.begin()) * primes[1];
    const Word second = load(bytes.data() + 8);
    const Word last = load(bytes.end() - 8) * primes[2];
    return city_combine(rotr(first - second, 43) + rotr(last, 30) + load(bytes.end() - 16) * primes[0],
                        first + rotr(second ^ primes[3], 20) - last + bytes.size());
}

struct Pair {
    Word low;
    Word high;
};

Word city_up_to_64(Text bytes) {
    const auto mix_half = [](const char* half, Word start) {
        const Word second = start + load(half + 8);
        const Word third = second + load(half + 16);
        return Pair{third + load(half + 24),
                    rotr(start + load(half + 24), 52) + rotr(third, 31) + rotr(start, 37) + rotr(second, 7)};
    };
    const Pair front =
        mix_half(bytes.begin(), load(bytes.begin()) + (bytes.size() + load(bytes.end() - 16)) * primes[0]);
    const Pair back = mix_half(bytes.end() - 32, load(bytes.data() + 16) + load(bytes.end() - 32));
    const Word mixed = fold_high_bits((front.low + back.high) * primes[2] + (back.low + front.high) * primes[0]);
    return fold_high_bits(mixed * primes[0] + front.high) * primes[2];
}

Pair mix_32_bytes(const char* bytes, Word low_seed, Word high_seed) {
    const Word start = low_seed + load(bytes);
    const Word sum = start + load(bytes + 8) + load(bytes + 16);
    return {sum + load(bytes + 24), rotr(high_seed + start + load(bytes + 24), 21) + rotr(sum, 44) + start};
}

/// What CityHash carries from one block of 64 bytes to the next.
struct CityState {
    void absorb(const char* block) {
        x = rotr(x + y + front.low + load(block + 16), 37) * primes[1] ^ back.high;
        y = rotr(y + front.high + load(block + 48), 42) * primes[1] ^ front.low;
        z = rotr(z ^ back.low, 33);
        front = mix_32_bytes(block, front.high * primes[1], x + back.low);
        back = mix_32_bytes(block + 32, z + back.high, y);
        std::swap(x, z);
    }

    Word x = 0;
    Word y = 0;
    Word z = 0;
    Pair front{};
    Pair back{};
};

Word city_long(Text bytes) {
    CityState state;
    auto& [x, y, z, front, back] = state;
    y = load(bytes.end() - 16) ^ primes[1];
    front = mix_32_bytes(bytes.end() - 64, bytes.size(), y);
    back = mix_32_bytes(bytes.end() - 32, bytes.size() * primes[1], primes[0]);
    z = (load(bytes.end() - 56) ^ primes[0]) + fold_high_bits(front.high) * primes[1];
    x = rotr(z + load(bytes.begin()), 39) * primes[1];
    y = rotr(y, 33) * primes[1];
    for (const char* block = bytes.data(); bytes.end() - block > 64; block += 64) {
        state.absorb(block);
    }
    return city_combine(city_combine(front.low, back.low) + fold_high_bits(y) * primes[1] + z,
                        city_combine(front.high, back.high) + x);
}

Pair wide_city_short(Text bytes, Pair seed) {
    Pair other{};
    if (bytes.size() <= 16) {
        seed.low = fold_high_bits(seed.low * primes[1]) * primes[1];
        other.low = seed.high * primes[1] + city_up_to_16(bytes);
        other.high = fold_high_bits(seed.low + (bytes.size() >= 8 ? load(bytes.begin()) : other.low));
    } else {
        other.low = city_combine(load(bytes.end() - 8) + primes[1], seed.low);
        other.high = city_combine(seed.high + bytes.size(), other.low + load(bytes.end() - 16));
        seed.low += other.high;
    }
    const auto absorb = [](Pair& lane, Word word) {
        lane.low = (lane.low ^ fold_high_bits(word * primes[1]) * primes[1]) * primes[1];
        lane.high ^= lane.low;
    };
    for (const char* block = bytes.begin(); bytes.end() - block > 16; block += 16) {
        absorb(seed, load(block));
        absorb(other, load(block + 8));
    }
    const Word first = city_combine(seed.low, other.low);
    const Word second = city_combine(other.high, seed.high);
    return {first ^ second, city_combine(second, first)};
}

/// Requires: at least 128 bytes.
Pair wide_city_long(Text bytes, Pair seed) {
    CityState state{seed.low, seed.high, bytes.size() * primes[1]};
    auto& [x, y, z, front, back] = state;
    front.low = rotr(y ^ primes[1], 49) * primes[1] + load(bytes.begin());
    front.high = rotr(front.low, 42) * primes[1] + load(bytes.begin() + 8);
    back = {rotr(y + z, 35) * primes[1] + x, rotr(x + load(bytes.begin() + 88), 53) * primes[1]};
    const char* tail = bytes.end() - bytes.size() % 128;
    for (const char* block = bytes.begin(); block != tail; block += 64) {
        state.absorb(block);
    }
    y += rotr(back.low, 37) * primes[0] + z;
    x += rotr(front.low + z, 49) * primes[0];
    for (const char* end = bytes.end(); end > tail; end -= 32) {
        y = rotr(y - x, 42) * primes[0] + front.high;
        back.low += load(end - 16);
        x = rotr(x, 49) * primes[0] + back.low;
        back.low += front.low;
        front = mix_32_bytes(end - 32, front.low, front.high);
    }
    x = city_combine(x, front.low);
    y = city_combine(y, back.low);
    return {city_combine(x + front.high, back.high) + y, city_combine(x + back.high, y + front.high)};
}

struct SipState {
    /// `variant` is what the 128-bit form mixes in.
    [[gnu::always_inline]] SipState(Text bytes, Word variant) {
        v1 ^= variant;
        for (std::size_t i = 0; i + 8 <= bytes.size(); i += 8) {
            absorb(load(bytes.data() + i));
        }
        absorb(load_tail<Word>(bytes) | Word{bytes.size()} << 56);
        v2 ^= variant != 0 ? variant : 0xFF;
        stir(4);
    }

    void absorb(Word word) {
        v3 ^= word;
        stir(2);
        v0 ^= word;
    }

    [[gnu::always_inline]] void stir(int rounds) {
        const auto step = [](Word& sum, Word& other, int bits) {
            sum += other;
            other = std::rotl(other, bits) ^ sum;
        };
        for (; rounds > 0; --rounds) {
            step(v0, v1, 13);
            step(v2, v3, 16);
            v0 = std::rotl(v0, 32);
            step(v0, v3, 21);
            step(v2, v1, 17);
            v2 = std::rotl(v2, 32);
        }
    }

    Word folded() const { return v0 ^ v1 ^ v2 ^ v3; }

    Word v0 = 0x736F6D6570736575;
    Word v1 = 0x646F72616E646F6D;
    Word v2 = 0x6C7967656E657261;
    Word v3 = 0x7465646279746573;
};

}  // namespace

Word city_combine(Word first, Word second) {
    constexpr Word factor = 0x9DDFEA08EB382D69;
    return fold_high_bits((second ^ fold_high_bits((first ^ second) * factor)) * factor) * factor;
}

UInt128 city_hash128(Text bytes) {
    Pair seed{primes[0], primes[1]};
    if (bytes.size() >= 16) {
        seed = {load(bytes.begin()) ^ primes[3], load(bytes.begin() + 8)};
        bytes.remove_prefix(16);
    } else if (bytes.size() >= 8) {
        seed = {load(bytes.begin()) ^ bytes.size() * primes[0], load(bytes.end() - 8) ^ primes[1]};
        bytes = {};
    }
    const Pair hash = bytes.size() < 128 ? wide_city_short(bytes, seed) : wide_city_long(bytes, seed);
    return UInt128{hash.high} << 64 | hash.low;
}

Word city_hash64(Text bytes) {
    return bytes.size() <= 16   ? city_up_to_16(bytes)
           : bytes.size() <= 32 ? city_up_to_32(bytes)
           : bytes.size() <= 64 ? city_up_to_64(bytes)
                                : city_long(bytes);
}

Word sip_hash64(Text bytes) {
    return SipState(bytes, 0).folded();
}

UInt128 sip_hash128(Text bytes) {
    const SipState state(bytes, 0);
    return UInt128{state.v2 ^ state.v3} << 64 | (state.v0 ^ state.v1);
}

UInt128 sip_hash128_reference(Text bytes) {
    SipState state(bytes, 0xEE);
    const Word low = state.folded();
    state.v1 ^= 0xDD;
    state.stir(4);
    return UInt128{state.folded()} << 64 | low;
}

std::uint32_t murmur2_32(Text bytes, std::uint32_t seed) {
    constexpr std::uint32_t factor = 0x5BD1E995;
    std::uint32_t hash = seed ^ bytes.size();
    for (std::size_t i = 0; i + 4 <= bytes.size(); i += 4) {
        const std::uint32_t word = load<std::uint32_t>(bytes.data() + i) * factor;
        hash = hash * factor ^ (word ^ word >> 24) * factor;
    }
    if (bytes.size() % 4 != 0) {
        hash = (hash ^ load_tail<std::uint32_t>(bytes)) * factor;
    }
    hash = (hash ^ hash >> 13) * factor;
    return hash ^ hash >> 15;
}

Word murmur2_64(Text bytes, Word seed) {
    constexpr Word factor = 0xC6A4A7935BD1E995;
    Word hash = seed ^ bytes.size() * factor;
    for (std::size_t i = 0; i + 8 <= bytes.size(); i += 8) {
        hash = (hash ^ fold_high_bits(load(bytes.data() + i) * factor) * factor) * factor;
    }
    if (bytes.size() % 8 != 0) {
        hash = (hash ^ load_tail<Word>(bytes)) * factor;
    }
    return fold_high_bits(fold_high_bits(hash) * factor);
}

}  // namespace howdah
