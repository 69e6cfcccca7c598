#pragma once
#include "exec/session.h"
#include "formats/output_format.h"

namespace howdah {

/// Writes the next rows of `result` or, at their end, its totals, its extremes and the format's own end.
/// Returns whether there is more to write. Requires: `format.begin` has been called.
bool write_next(Result& result, OutputFormat& format, FormattedRows& out);

}  // namespace howdah
