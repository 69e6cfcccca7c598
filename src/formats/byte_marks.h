// The structure of text as bits: a word of marks for each block of 64 bytes.
#pragma once
#include <cstdint>

#include "formats/byte_search.h"

namespace howdah {

[[gnu::always_inline]] inline std::uint64_t bytes_equal_to(const char* block, unsigned char wanted) {
    const auto is_wanted = [&](Bytes32 bytes) { return bytes == wanted; };
    return mark_32_bytes(block, is_wanted) | std::uint64_t{mark_32_bytes(block + sizeof(Bytes32), is_wanted)} << 32;
}

/// Sets each bit that has an odd number of set bits at or below it.
inline std::uint64_t running_parity(std::uint64_t bits) {
#pragma clang loop unroll(full)
    for (unsigned shift = 1; shift < 64; shift *= 2) {
        bits ^= bits << shift;
    }
    return bits;
}

/// The bytes that a backslash escapes. `is_escaped` tells that of the block's first byte, and then of the next block's.
inline std::uint64_t escaped_bytes(std::uint64_t backslashes, bool& is_escaped) {
    constexpr std::uint64_t even_places = 0x5555'5555'5555'5555;
    const std::uint64_t first = is_escaped ? 1 : 0;
    backslashes &= ~first;
    // In a run of backslashes, every second one escapes. Adding its first bit clears a run.
    const std::uint64_t run_starts = backslashes & ~(backslashes << 1);
    const std::uint64_t odd_runs = backslashes & (backslashes + (run_starts & even_places));
    const std::uint64_t escaping = backslashes & (odd_runs ^ even_places);
    is_escaped = escaping >> 63 != 0;
    return escaping << 1 | first;
}

}  // namespace howdah
