// Substring search with SIMD. The text that is searched must be followed by padding, as a vector's strings are.
#pragma once
#include <cstddef>
#include <span>
#include <string_view>

#include "core/memory.h"

namespace howdah {

/// As `text.find(needle)`.
std::size_t find_substring(std::string_view text, std::string_view needle);

struct Occurrence {
    std::uint32_t row = 0;
    std::uint32_t offset = 0;
};

/// The first occurrence in each of `texts` that has one. Texts that follow each other in memory, as a dictionary's do,
/// are searched as one. Requires: the needle is not empty.
CountedVector<Occurrence> find_occurrences(std::span<const std::string_view> texts, std::string_view needle);

}  // namespace howdah
