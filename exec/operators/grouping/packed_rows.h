#pragma once
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "core/hash.h"

namespace howdah {

/// A view of rows of 64-bit words, which lie either row after row or word after word.
struct PackedRows {
    const std::uint64_t* words = nullptr;
    std::size_t count = 0;
    std::size_t row_stride = 1;
    std::size_t word_stride = 1;
    /// Rows that will be read next, and are worth prefetching while these are worked on.
    const std::uint64_t* upcoming = words;

    std::uint64_t at(std::size_t row, std::size_t word) const { return words[row * row_stride + word * word_stride]; }
};

/// Where the key is in a packed row: its first `words` words, of the last of which only some bits count.
/// `Count` is `std::size_t`, or a constant that lets the compiler unroll the loops.
template <typename Count = std::size_t>
struct KeyShape {
    Count words{};
    std::uint64_t last_mask = 0;

    std::uint64_t word(const PackedRows& rows, std::size_t row, std::size_t index) const {
        return rows.at(row, index) & (index + 1 == words ? last_mask : ~std::uint64_t{0});
    }

    std::uint64_t hash(const PackedRows& rows, std::size_t row) const {
        std::uint64_t hash = word(rows, row, 0);
        for (std::size_t index = 1; index < words; ++index) {
            hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93 + word(rows, row, index);
        }
        return hash_integer(hash);
    }
};

/// Calls `visit(count)`, with a compile-time constant for the usual counts of words.
template <typename Visitor>
void visit_word_count(std::size_t count, Visitor visit) {
    switch (count) {
        case 1: return visit(std::integral_constant<std::size_t, 1>());
        case 2: return visit(std::integral_constant<std::size_t, 2>());
        case 3: return visit(std::integral_constant<std::size_t, 3>());
        default: return visit(count);
    }
}

template <typename Visitor>
void visit_key_shape(const KeyShape<>& shape, Visitor visit) {
    visit_word_count(shape.words, [&]<typename Count>(Count words) { visit(KeyShape<Count>{words, shape.last_mask}); });
}

}  // namespace howdah
