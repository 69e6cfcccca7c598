#pragma once
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace howdah::testing {

std::string read_file(const std::filesystem::path& file);

/// Always at least one piece.
std::vector<std::string> split(std::string_view text, std::string_view separator);
/// Without their line breaks. An empty text has none.
std::vector<std::string> lines_of(std::string_view text);

}  // namespace howdah::testing
