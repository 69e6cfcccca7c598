// From what a format holds to the values of a column.
#pragma once
#include <cstddef>

#include "core/vector.h"
#include "formats/spelling.h"

namespace howdah {

/// `from_text`, which here also takes what spelling.h does. If a text is ambiguous, the hint names the setting.
Vector from_spelled_text(const Vector& texts, const Type& type, const TimeZone* zone, const Spelling& spelling);

/// `values` without Nullable, and the default of `type` in place of each NULL.
Vector nulls_to_defaults(const Vector& values, const Type& type);

/// Converts a typed format's values as an insert does. A NULL that `type` cannot hold becomes its default.
Vector fit_to_column(const Vector& values, const Type& type, const FormatOptions& options);

/// The flags of `InputFormat::parse`, for a column that every row leaves out, or none.
Vector same_flags(bool is_left_out, std::size_t rows);

}  // namespace howdah
