// Between Howdah's scalar types and Parquet's. page_values.h says what stored values are.
#pragma once
#include "core/vector.h"
#include "formats/parquet/metadata.h"

namespace howdah::parquet {

/// Not Nullable. Throws if Howdah has no such type.
Type type_of_leaf(const SchemaElement& leaf);
/// Throws on a value that does not fit `type_of_leaf`.
Vector from_stored(const Vector& stored, const SchemaElement& leaf);

/// All but its name and its repetition.
SchemaElement leaf_for(const Type& type);
/// Requires: flat, without NULLs, and `leaf` is for its type. Only the width of a stored number is what Parquet's is.
Vector to_stored(const Vector& values, const SchemaElement& leaf);

/// Parquet has no type for IPv6 and for integers of 128 bits, so they are 16 bytes, laid out as ClickHouse does.
bool is_stored_as_16_bytes(const Type& type);
/// Requires: `bytes` is a flat FixedString(16).
Vector from_16_bytes(const Vector& bytes, const Type& type);

}  // namespace howdah::parquet
