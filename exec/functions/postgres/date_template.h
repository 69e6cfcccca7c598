// PostgreSQL's templates for dates and times, such as `YYYY-MM-DD HH24:MI`.
#pragma once
#include "exec/functions/call_site.h"

namespace howdah {

/// For a date or a time, and a constant template.
BoundFunction bind_write_by_template(const CallSite& call);
/// For a string and a constant template. `result` is a date or a time.
BoundFunction bind_parse_by_template(const CallSite& call, const Type& result);

}  // namespace howdah
