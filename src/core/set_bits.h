#pragma once
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace howdah {

/// Calls `visit` with the position of each set bit, counted through all `words`, in ascending order.
template <typename Visitor>
void for_each_set_bit(std::span<const std::uint64_t> words, Visitor visit) {
    for (std::size_t word = 0; word < words.size(); ++word) {
        for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1) {
            visit(64 * word + std::countr_zero(bits));
        }
    }
}

}  // namespace howdah
