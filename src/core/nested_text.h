// What the text forms of arrays, tuples and maps share with those of scalars. For use inside this library.
#pragma once
#include <cstdint>
#include <vector>

#include "core/text.h"

namespace howdah {

/// Requires: flat, without NULLs of its own.
Vector nested_to_text(const Vector& values, const TextOptions& options);

enum class TextVerdict : std::uint8_t { good, malformed, out_of_range };

struct BadRow {
    std::uint32_t row;
    TextVerdict verdict;
};

/// Values read from text. A bad row holds a value that is safe to read.
struct ParsedValues {
    Vector values;
    std::vector<BadRow> bad_rows;  // In any order, perhaps repeated.
};

/// All require flat `texts`. They pass over its NULLs, and leave them out of the result.
ParsedValues parse_values(const Vector& texts, const Type& type, const TimeZone& zone, bool allow_spaces);
/// Strings, numerics and networks.
ParsedValues parse_postgres_strings(const Vector& texts, const Type& type);
ParsedValues parse_nested(const Vector& texts, const Type& type, const TimeZone& zone);

}  // namespace howdah
