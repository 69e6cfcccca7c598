// Values of any type as strings of bytes that are equal exactly when the values are the same, bit for bit.
//
// A Nullable value starts with a flag byte, and a NULL ends there. A number is its bytes, a string its length and
// bytes, an array its length and elements, and a tuple its fields.
#pragma once
#include <span>

#include "core/bytes.h"
#include "core/vector_builder.h"

namespace howdah {

/// A String for each row, with that row's value of each column. Requires: at least one column.
Vector encode_rows(std::span<const Vector> columns);

/// Appends the next value to `builder`, which has the type of the column that it came from.
void decode_value(ByteReader& reader, VectorBuilder& builder);

}  // namespace howdah
