#pragma once
#include <filesystem>

namespace howdah::testing {

/// Gives the first `sql` block of a Markdown page to psql, on a fresh server. Throws unless psql prints the `text`
/// block that follows it.
void run_quick_start(const std::filesystem::path& page);

}  // namespace howdah::testing
