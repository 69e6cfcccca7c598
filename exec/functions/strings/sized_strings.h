// Making strings whose sizes are known beforehand: one allocation, so that an absurd one is refused at once.
#pragma once
#include <cstring>

#include "exec/functions/row_kernel.h"

namespace howdah {

/// Points the views of `strings`, whose sizes are set, at new bytes that follow each other. Throws on a string past
/// the limit of its length.
void allocate_string_bytes(Vector& strings);

/// A String vector with `size_of(row)` bytes in each row, which `fill(row, bytes)` writes. Rows are filled in order,
/// so each may overwrite up to `padding_bytes` past its end.
template <typename SizeOf, typename Fill>
Vector sized_strings(std::size_t rows, SizeOf size_of, Fill fill) {
    Vector result =
        generate<std::string_view>(rows, [&](std::size_t row) { return std::string_view("", size_of(row)); });
    allocate_string_bytes(result);
    const auto* views = result.values<std::string_view>();
    for (std::size_t row = 0; row < rows; ++row) {
        fill(row, const_cast<char*>(views[row].data()));
    }
    return result;
}

/// Writes `change(byte)` for each byte of a vector's string, in whole blocks that run into the padding of both.
/// Returns the end of what was written.
template <typename Change = std::identity>
char* copy_in_blocks(std::string_view text, char* out, Change change = {}) {
    constexpr std::size_t block_bytes = 32;
    for (std::size_t begin = 0; begin < text.size(); begin += block_bytes) {
        std::array<char, block_bytes> block;
        std::memcpy(block.data(), text.data() + begin, block_bytes);
        for (char& byte : block) {
            byte = change(byte);
        }
        std::memcpy(out + begin, block.data(), block_bytes);
    }
    return out + text.size();
}

/// Flat or constant strings with `change(byte)` for each byte.
template <typename Change>
Vector map_bytes(const Vector& texts, Change change) {
    const Rows<std::string_view> rows(texts);
    return sized_strings(
        texts.size(), [=](std::size_t row) { return rows[row].size(); },
        [=](std::size_t row, char* out) { copy_in_blocks(rows[row], out, change); });
}

/// For each row, the strings of all `columns`, one after another.
Vector join_columns(std::span<const Rows<std::string_view>> columns, std::size_t rows);

/// For a function that keeps the size of its first argument: a FixedString gives a FixedString.
BoundFunction keeping_fixed_length(const CallSite& call, BoundFunction function);

/// A function of one string, computed a vector at a time.
BoundFunction string_kernel(const CallSite& call, Vector (*compute)(const Vector&));

/// The same, for a `compute` that keeps each string's size.
BindFunction same_size_kernel(Vector (*compute)(const Vector&));

}  // namespace howdah
