// Rows are read a few thousand at a time. Very long ones must come in smaller portions, to stay within the memory
// limit.
#pragma once
#include <cstddef>
#include <span>

namespace howdah {
class Part;

/// How many rows of these columns to handle at once, by their average size: `usual`, halved as often as need be.
std::size_t rows_at_once(const Part& part, std::span<const std::size_t> columns, std::size_t usual);
/// The same for all columns.
std::size_t rows_at_once(const Part& part, std::size_t usual);

/// The size of all the part's rows once they are read. Zero if it is in memory, where reading takes no more.
std::size_t unpacked_bytes(const Part& part);

}  // namespace howdah
