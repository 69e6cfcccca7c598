#pragma once
#include "core/calendar.h"
#include "core/vector.h"
#include "pgwire/types.h"

namespace howdah::pgwire {

/// A flat String vector with the bytes that each value travels as. NULLs stay NULL.
/// Throws character_not_in_repertoire for text that is not UTF-8.
Vector encode_values(const Vector& values, ValueFormat format, const TimeZone& zone);

}  // namespace howdah::pgwire
