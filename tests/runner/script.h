#pragma once
#include <filesystem>

namespace howdah::testing {

/// Runs a SQL test file on a fresh server. Throws at the first record that fails, with its place and the cause.
void run_script(const std::filesystem::path& file);

}  // namespace howdah::testing
