// Tests 32 bytes at once. A test is a function of Bytes32, such as `bytes == '"' || bytes < ' '`.
#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace howdah {

using Bytes32 = unsigned char __attribute__((ext_vector_type(32)));

/// Requires: 32 bytes may be read, as they may wherever padding follows.
inline Bytes32 load_32_bytes(const char* bytes) {
    Bytes32 loaded;
    std::memcpy(&loaded, bytes, sizeof(loaded));
    return loaded;
}

/// A bit for each byte that passes.
template <typename Test>
std::uint32_t mark_32_bytes(const char* bytes, Test test) {
    using Flags = bool __attribute__((ext_vector_type(32)));
    return std::bit_cast<std::uint32_t>(__builtin_convertvector(test(load_32_bytes(bytes)), Flags));
}

/// The first byte that passes, or `end`. Requires: padding follows.
template <typename Test>
const char* find_byte(const char* begin, const char* end, Test test) {
    for (; begin < end; begin += sizeof(Bytes32)) {
        if (const std::uint32_t marks = mark_32_bytes(begin, test); marks != 0) {
            return std::min(begin + std::countr_zero(marks), end);
        }
    }
    return end;
}

template <typename Test>
bool has_byte(std::string_view text, Test test) {
    return find_byte(text.begin(), text.end(), test) != text.end();
}

inline std::size_t count_line_feeds(std::string_view text) {
    std::size_t count = 0;
    for (; text.size() >= sizeof(Bytes32); text.remove_prefix(sizeof(Bytes32))) {
        count += std::popcount(mark_32_bytes(text.begin(), [](Bytes32 bytes) { return bytes == '\n'; }));
    }
    return count + std::ranges::count(text, '\n');
}

}  // namespace howdah
