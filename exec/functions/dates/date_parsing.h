#pragma once
#include "exec/functions/conversion/conversion.h"

namespace howdah {

/// How an explicit conversion reads text as a date or a time: what is out of range becomes the nearest value, and
/// where bad text would fail, a time may be in any common form.
Conversion time_parsing(const Type& to, OnBadText on_bad, const Settings& settings);

}  // namespace howdah
