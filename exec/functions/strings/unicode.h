// Reading and writing code points, and letter case.
#pragma once
#include <cstdint>
#include <string_view>

#include "exec/functions/string_writer.h"

namespace howdah {

using CodePoint = std::int32_t;

/// Drops the first code point of `rest`, and returns it. A byte that starts none is returned negated.
/// Requires: `rest` is not empty.
CodePoint take_code_point(std::string_view& rest);

/// Undoes `take_code_point`. Requires: at most U+10FFFF.
void append_code_point(StringWriter& out, CodePoint point);

/// Requires: a vector's string, since it reads the padding.
bool is_ascii(std::string_view text);

/// Flat or constant strings with their ASCII letters in lower case.
Vector lower_ascii(const Vector& texts);

/// The same for all letters. Each code point stays one code point.
Vector lower_code_points(const Vector& texts);

}  // namespace howdah
