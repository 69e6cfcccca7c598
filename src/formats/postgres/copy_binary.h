// The binary format of PostgreSQL's COPY: a signature, flags and the length of an extension; each row as a 16-bit count
// of fields and each field as a 32-bit length, -1 for NULL, and its bytes; then a count of -1.
#pragma once
#include <memory>

#include "formats/format_options.h"
#include "formats/input_format.h"
#include "formats/output_format.h"

namespace howdah {

std::unique_ptr<OutputFormat> open_copy_binary_output(const Schema& schema, const FormatOptions& options);
std::unique_ptr<InputFormat> open_copy_binary_input(const Schema& schema, const FormatOptions& options);

}  // namespace howdah
