#pragma once
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace howdah {

/// Reads up to eight decimal digits at once, with the help of the padding that follows strings. Any other character
/// sets bits of `non_digits`.
inline std::uint64_t read_digits(const char* digits, std::size_t count, std::uint64_t& non_digits) {
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    std::uint64_t word = 0;
    std::memcpy(&word, digits, sizeof(word));
    const std::size_t half_shift = 32 - 4 * count;  // One shift could not clear the whole word.
    word = (word ^ each_byte * '0') << half_shift << half_shift;
    non_digits |= (word | (word + each_byte * (0x80 - 10))) & each_byte * 0x80;
    word = (word * (10 * 256 + 1)) >> 8 & 0x00FF00FF00FF00FF;
    word = (word * (100 * 65536 + 1)) >> 16 & 0x0000FFFF0000FFFF;
    return (word * ((std::uint64_t{10'000} << 32) + 1)) >> 32;
}

}  // namespace howdah
