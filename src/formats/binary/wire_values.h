// What Native and RowBinary have in common: the types that they name, and the bytes of single values.
#pragma once
#include <string_view>

#include "core/bytes.h"
#include "core/chunk.h"

namespace howdah {

/// The type as ClickHouse's clients know it: `varchar(9)` is a String, and so is whatever travels as its text.
Type wire_type(const Type& type);
Schema wire_schema(Schema schema);

/// The values as a flat vector with the shape of `wire_type`. Elements and fields are left for calls of their own.
Vector wire_values(const Vector& values, const TimeZone& zone);

/// The bytes of each value, or 0 for the types whose values differ in length. Requires: a wire type, not nested.
std::size_t wire_width(const Type& type);

/// Requires: `values` is flat, and `type` has a `wire_width`.
void write_fixed_values(const Vector& values, const Type& type, ByteWriter& out);

/// The reverse. FixedStrings point into `bytes`, which `owner` holds. Rows flagged in `nulls`, which may be null, are
/// not checked. Throws BadValue for a value that the type does not have.
Vector read_fixed_values(std::string_view bytes, const Type& type, const Owner& owner, const std::uint8_t* nulls);

}  // namespace howdah
