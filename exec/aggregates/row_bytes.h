// Values of any type as strings of bytes that are equal exactly when the values are the same, bit for bit.
//
// A Nullable value starts with a flag byte, and a NULL ends there. A number is its bytes, a string its length and
// bytes, an array its length and elements, and a tuple its fields.
#pragma once
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "core/vector.h"

namespace howdah {

/// A String for each row, with that row's value of each column. Requires: at least one column, and one type for each,
/// which may be Nullable where the column is not.
Vector encode_rows(std::span<const Vector> columns, std::span<const Type> types);

/// The reverse. Throws data_corrupted if a row is malformed.
std::vector<Vector> decode_rows(std::span<const std::string_view> rows, std::span<const Type> types);

/// The length of every encoded row of these types; 0 if rows can differ in length.
std::size_t fixed_row_width(std::span<const Type> types);

/// Strings with the bytes of some of `records`, each of which is `width` long.
Vector copy_records(const void* records, std::size_t width, Selection positions);

/// Throws data_corrupted unless each row is `width` long.
void check_widths(std::span<const std::string_view> rows, std::size_t width);

}  // namespace howdah
