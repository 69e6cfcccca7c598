#pragma once
#include <optional>
#include <string_view>

#include "core/loose_time.h"
#include "exec/functions/dates/time_pattern.h"

namespace howdah {

/// Nothing unless all of `text` follows the pattern and names a time that exists. Missing parts are those of 1970.
std::optional<ReadTime> read_by_pattern(std::string_view text, const TimePattern& pattern);

}  // namespace howdah
