#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace howdah {

/// The first of the bytes `wanted` in a vector's string, or `end`. It reads eight at a time, into the padding too.
/// On short strings that beats a call of `memchr`.
template <typename... Wanted>
const char* find_bytes(const char* begin, const char* end, Wanted... wanted) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    const auto first_zero = [](std::uint64_t word) { return (word - ones) & ~word & ones << 7; };
    for (; begin < end; begin += 8) {
        std::uint64_t word = 0;
        std::memcpy(&word, begin, sizeof(word));
        if (const std::uint64_t found = (first_zero(word ^ ones * static_cast<unsigned char>(wanted)) | ...)) {
            return std::min(begin + std::countr_zero(found) / 8, end);
        }
    }
    return end;
}

}  // namespace howdah
