// The door to this library: formats by name.
#pragma once
#include <memory>
#include <string_view>

#include "formats/format_options.h"
#include "formats/input_format.h"
#include "formats/output_format.h"

namespace howdah {
class Inference;

/// The names of the formats of PostgreSQL's COPY. Every other format has ClickHouse's name.
inline constexpr std::string_view copy_text_format = "PostgreSQLText";
inline constexpr std::string_view copy_csv_format = "PostgreSQLCSV";
inline constexpr std::string_view copy_binary_format = "PostgreSQLBinary";

/// Names match in any case. Both throw on an unknown name, and on options that the format does not allow.
std::unique_ptr<OutputFormat> open_output_format(std::string_view name, const Schema& schema,
                                                 const FormatOptions& options);
std::unique_ptr<InputFormat> open_input_format(std::string_view name, const Schema& schema,
                                               const FormatOptions& options);

/// Shows `inference` the data of one stream. Throws if the format allows no guess.
void infer_from(std::string_view name, ByteSource stream, Inference& inference);

}  // namespace howdah
