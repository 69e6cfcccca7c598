#pragma once
#include <span>
#include <string_view>

namespace howdah {

/// The longest string that fits one block of MD5.
inline constexpr std::size_t md5_block_limit = 55;

/// Writes the 16 bytes of MD5 for each of a vector's strings, many side by side: several times faster than one by one.
/// Requires: none is longer than `md5_block_limit`.
void md5_of_short_strings(std::span<const std::string_view> texts, char* out);

}  // namespace howdah
