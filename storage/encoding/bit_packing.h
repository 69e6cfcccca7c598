// Integers of `width` bits, packed so that one shift and one mask unpack a whole SIMD register of them.
//
// The bytes are 64-byte words, each made of lanes of the narrowest type that holds `width` bits. With L lanes, value i
// belongs to lane i % L, and takes bits [i / L * width, (i / L + 1) * width) of that lane, counted through the words.
// So when `width` fills a lane, the bytes are a plain array.
#pragma once
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/physical.h"

namespace howdah {

template <typename Lane>
class BitPacking {
public:
    static constexpr std::size_t word_bytes = 64;
    static constexpr std::size_t lanes = word_bytes / sizeof(Lane);
    static constexpr unsigned lane_bits = 8 * sizeof(Lane);

    /// Requires: 0 < width <= lane_bits.
    explicit BitPacking(unsigned width) : width_(width), mask_(static_cast<Lane>(~0ULL >> (64 - width))) {}

    std::size_t bytes(std::size_t count) const {
        return ((count + lanes - 1) / lanes * width_ + lane_bits - 1) / lane_bits * word_bytes;
    }

    /// Packs `value_at(i)` for each i below `count`. Requires: `packed` is `bytes(count)` zeros.
    template <typename ValueAt>
    void pack(std::size_t count, char* packed, ValueAt value_at) const {
        for (std::size_t first = 0; first < count; first += lanes) {
            Lane values[lanes] = {};
            if (first + lanes <= count) {
                for (std::size_t i = 0; i < lanes; ++i) {
                    values[i] = static_cast<Lane>(value_at(first + i));
                }
            } else {
                for (std::size_t i = 0; first + i < count; ++i) {
                    values[i] = static_cast<Lane>(value_at(first + i));
                }
            }
            pack_row(values, first / lanes, packed);
        }
    }

    Lane at(const char* packed, std::size_t index) const {
        const std::size_t bit = index / lanes * width_;
        const unsigned shift = bit % lane_bits;
        const Lane* low = reinterpret_cast<const Lane*>(packed) + bit / lane_bits * lanes + index % lanes;
        const std::uint64_t high = low[shift + width_ > lane_bits ? lanes : 0];
        return static_cast<Lane>((*low >> shift | high << 1 << (lane_bits - 1 - shift)) & mask_);
    }

    /// Unpacks values [begin, begin + count) in batches that fit the first-level cache, and calls
    /// `consume(values, done, size)` for each, where `done` counts the values of earlier batches.
    template <typename Consumer>
    void scan(const char* packed, std::size_t begin, std::size_t count, Consumer consume) const {
        if (width_ == lane_bits) {
            consume(reinterpret_cast<const Lane*>(packed) + begin, std::size_t{0}, count);
            return;
        }
        constexpr std::size_t batch = 1024;
        alignas(word_bytes) Lane values[batch];
        for (std::size_t done = 0; done < count;) {
            const std::size_t skipped = (begin + done) % lanes;
            const std::size_t size = std::min(batch - skipped, count - done);
            unpack_rows(packed, (begin + done) / lanes, (skipped + size + lanes - 1) / lanes, values);
            consume(static_cast<const Lane*>(values + skipped), done, size);
            done += size;
        }
    }

private:
    using Word [[gnu::vector_size(word_bytes), gnu::aligned(1), gnu::may_alias]] = Lane;

    void pack_row(const Lane* values, std::size_t row, char* packed) const {
        const Word& word = *reinterpret_cast<const Word*>(values);
        const auto shift = static_cast<Lane>(row * width_ % lane_bits);
        Word* target = reinterpret_cast<Word*>(packed) + row * width_ / lane_bits;
        target[0] |= word << shift;
        if (shift + width_ > lane_bits) {
            target[1] = word >> static_cast<Lane>(lane_bits - shift);
        }
    }

    void unpack_rows(const char* packed, std::size_t first_row, std::size_t rows, Lane* values) const {
        const unsigned width = width_;
        const Lane mask = mask_;
        for (std::size_t row = 0, bit = first_row * width; row < rows; ++row, bit += width) {
            const Word* source = reinterpret_cast<const Word*>(packed) + bit / lane_bits;
            const auto shift = static_cast<Lane>(bit % lane_bits);
            Word word = source[0] >> shift;
            if (shift + width > lane_bits) {
                word |= source[1] << static_cast<Lane>(lane_bits - shift);
            }
            reinterpret_cast<Word*>(values)[row] = word & mask;
        }
    }

    unsigned width_;
    Lane mask_;
};

/// Calls `visitor` with the BitPacking for `width` bits. Requires: 0 < width <= the bits of `Widest`.
template <typename Widest, typename Visitor>
void visit_packing(unsigned width, Visitor&& visitor) {
    visit_width(std::bit_ceil((width + 7) / 8), [&]<typename Lane>() {
        if constexpr (sizeof(Lane) <= sizeof(Widest)) {
            visitor(BitPacking<Lane>(width));
        }
    });
}

}  // namespace howdah
