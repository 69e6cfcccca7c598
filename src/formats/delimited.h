#pragma once
#include <memory>

#include "formats/delimited_syntax.h"
#include "formats/input_format.h"
#include "formats/output_format.h"

namespace howdah {

/// A NULL for a column that is not Nullable becomes its type's default, as in ClickHouse.
std::unique_ptr<InputFormat> open_delimited_input(const Schema& schema, DelimitedSyntax syntax,
                                                  const FormatOptions& options);
std::unique_ptr<OutputFormat> open_delimited_output(const Schema& schema, DelimitedSyntax syntax);

}  // namespace howdah
