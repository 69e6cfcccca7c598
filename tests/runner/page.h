#pragma once
#include <filesystem>

namespace howdah::testing {

/// Checks the links of a Markdown page, and runs its examples as tests/README.md describes. Throws at the first fault.
void check_page(const std::filesystem::path& page);

}  // namespace howdah::testing
