// Values as PostgreSQL sends them, in messages and in binary COPY.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "core/calendar.h"
#include "core/postgres_types.h"
#include "core/vector.h"

namespace howdah {

enum class ValueFormat : std::int16_t { text = 0, binary = 1 };

/// A flat String vector with the bytes that each value travels as. NULLs stay NULL.
/// Throws character_not_in_repertoire for text that is not UTF-8.
Vector encode_values(const Vector& values, ValueFormat format, const TimeZone& zone);

/// The text form of a binary value of type `oid`, so that `from_text` checks and converts both formats.
std::string binary_to_text(std::string_view bytes, Oid oid);

}  // namespace howdah
