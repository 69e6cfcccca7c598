// Native: blocks of columns. A block starts with the numbers of its columns and rows, as varints. Each column has its
// name, its type's name, a 64-bit version for each LowCardinality in that type, and its values:
//
//   Nullable        a flag byte for each row, then the values
//   Array, Map      the 64-bit end of each row's elements, then the elements
//   Tuple           each field in turn
//   LowCardinality  64-bit flags, a 64-bit count and the distinct values, a 64-bit count and a code for each row.
//                   If it is Nullable, the code 0 is NULL
#pragma once
#include "formats/format_options.h"
#include "formats/input_format.h"
#include "formats/output_format.h"

namespace howdah {

/// The key in `Settings::others` for the revision of ClickHouse's protocol whose blocks an HTTP client wants.
inline constexpr std::string_view client_protocol_version = "client_protocol_version";

inline constexpr std::uint64_t low_cardinality_version = 1;
/// A LowCardinality's flags: each block has its own values. The lowest byte says that a code has 2^n bytes.
inline constexpr std::uint64_t has_own_values = 0x200;
inline constexpr std::uint64_t replaces_values = 0x400;

std::unique_ptr<OutputFormat> open_native_output(const Schema& schema, const FormatOptions& options);
std::unique_ptr<InputFormat> open_native_input(const Schema& schema, const FormatOptions& options);
/// The columns of the first block. None if `data` ends inside it.
Schema native_schema(std::string_view data, const FormatOptions& options);

/// How many times LowCardinality stands in a type.
std::size_t count_low_cardinality(const Type& type);

}  // namespace howdah
