#pragma once
#include <optional>
#include <string>

#include "tests/runner/record.h"
#include "tests/runner/sql_client.h"

namespace howdah::testing {

/// How an answer differs from what its record expects. Nothing if it does not.
std::optional<std::string> find_difference(const Record& record, const Answer& answer);

}  // namespace howdah::testing
