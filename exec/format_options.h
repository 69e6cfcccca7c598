#pragma once
#include "formats/format_options.h"

namespace howdah {

/// `FormatOptions::of`, with what formats that name their types need from the engine.
FormatOptions format_options_for(const Settings& settings);

}  // namespace howdah
