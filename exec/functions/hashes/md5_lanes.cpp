#include "exec/functions/hashes/md5_lanes.h"

#include <cmath>
#include <cstring>

namespace howdah {
namespace {

constexpr std::size_t lanes = 16;
using Words = std::uint32_t __attribute__((vector_size(4 * lanes)));
using State = std::array<Words, 4>;
using Block = std::array<Words, 16>;

const std::array<std::uint32_t, 64> sines = [] {
    std::array<std::uint32_t, 64> table = {};
    for (std::size_t i = 0; i < table.size(); ++i) {
        table[i] = static_cast<std::uint32_t>(std::abs(std::sin(i + 1)) * 0x1p32);
    }
    return table;
}();

/// Puts a string into its lane, followed by a set bit, zeros and its length in bits.
void load_lane(std::string_view text, std::size_t lane, Block& block) {
    for (std::size_t begin = 0; begin <= text.size(); begin += 4) {
        std::uint32_t word = 0;
        if (begin < text.size()) {
            std::memcpy(&word, text.data() + begin, sizeof(word));
        }
        const std::size_t bits = 8 * (text.size() - begin);
        block[begin / 4][lane] = bits >= 32 ? word : (word & ((1U << bits) - 1)) | 0x80U << bits;
    }
    block[14][lane] = 8 * text.size();
}

/// The four rounds of RFC 1321.
void digest(const Block& block, State& state) {
    constexpr std::array<int, 16> shifts = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
    constexpr std::array<std::uint32_t, 4> start = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476};
    Words a = Words{} + start[0];
    Words b = Words{} + start[1];
    Words c = Words{} + start[2];
    Words d = Words{} + start[3];
#pragma clang loop unroll(full)
    for (std::size_t i = 0; i < 64; ++i) {
        const std::size_t round = i / 16;
        const Words mixed = round == 0   ? d ^ (b & (c ^ d))
                            : round == 1 ? c ^ (d & (b ^ c))
                            : round == 2 ? b ^ c ^ d
                                         : c ^ (b | ~d);
        const Words sum = a + mixed + sines[i] + block[std::array{i, 5 * i + 1, 3 * i + 5, 7 * i}[round] % 16];
        const int shift = shifts[4 * round + i % 4];
        a = d;
        d = c;
        c = b;
        b += sum << shift | sum >> (32 - shift);
    }
    state = {a + start[0], b + start[1], c + start[2], d + start[3]};
}

}  // namespace

void md5_of_short_strings(std::span<const std::string_view> texts, char* out) {
    for (std::size_t first = 0; first < texts.size(); first += lanes) {
        const std::size_t count = std::min(lanes, texts.size() - first);
        Block block = {};
        for (std::size_t lane = 0; lane < count; ++lane) {
            load_lane(texts[first + lane], lane, block);
        }
        State state;
        digest(block, state);
        for (std::size_t lane = 0; lane < count; ++lane, out += 16) {
            const std::array<std::uint32_t, 4> words = {state[0][lane], state[1][lane], state[2][lane], state[3][lane]};
            std::memcpy(out, words.data(), sizeof(words));
        }
    }
}

}  // namespace howdah
