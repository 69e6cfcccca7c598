#include <cstdint>
#include <cstring>

#include "core/text.h"

namespace howdah {
namespace {

constexpr std::uint64_t high_bits = 0x8080808080808080;

/// The length of the character of several bytes that starts `text`, or 0 if it is cut short, overlong, a surrogate,
/// or past U+10FFFF.
std::size_t sequence_length(std::string_view text) {
    const auto byte = [&](std::size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0; };
    const auto continues = [&](std::size_t i) { return (byte(i) & 0xC0) == 0x80; };
    if (byte(0) < 0xE0) {
        return byte(0) >= 0xC2 && continues(1) ? 2 : 0;
    }
    const unsigned start = byte(0) << 8 | byte(1);
    if (byte(0) < 0xF0) {
        return continues(1) && continues(2) && start >= 0xE0A0 && (start < 0xEDA0 || start > 0xEDBF) ? 3 : 0;
    }
    return continues(1) && continues(2) && continues(3) && start >= 0xF090 && start <= 0xF48F ? 4 : 0;
}

template <std::size_t Words = 1>
bool is_ascii_word(const char* bytes) {
    std::uint64_t all = 0;
#pragma clang loop unroll(full)
    for (std::size_t i = 0; i < Words; ++i) {
        std::uint64_t word;
        std::memcpy(&word, bytes + i * sizeof(word), sizeof(word));
        all |= word;
    }
    return (all & high_bits) == 0;
}

}  // namespace

bool is_valid_utf8(std::string_view text) {
    std::size_t i = 0;
    while (i + 128 <= text.size() && is_ascii_word<16>(text.data() + i)) {
        i += 128;
    }
    while (i + 8 <= text.size() && is_ascii_word(text.data() + i)) {
        i += 8;
    }
    if (text.size() >= 8 && i + 8 > text.size() && is_ascii_word(text.data() + text.size() - 8)) {
        return true;
    }
    while (i < text.size()) {
        if (static_cast<unsigned char>(text[i]) < 0x80) {
            i += i + 8 <= text.size() && is_ascii_word(text.data() + i) ? 8 : 1;
        } else if (const std::size_t length = sequence_length(text.substr(i))) {
            i += length;
        } else {
            return false;
        }
    }
    return true;
}

}  // namespace howdah
