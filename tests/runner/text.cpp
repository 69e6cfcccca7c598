#include "tests/runner/text.h"

#include <fstream>
#include <iterator>
#include <stdexcept>

namespace howdah::testing {

std::string read_file(const std::filesystem::path& file) {
    std::ifstream input(file);
    if (!input) {
        throw std::runtime_error("cannot read " + file.string());
    }
    return {std::istreambuf_iterator<char>(input), {}};
}

std::vector<std::string> split(std::string_view text, std::string_view separator) {
    std::vector<std::string> pieces;
    for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
        pieces.emplace_back(text.substr(0, end));
        text.remove_prefix(end + separator.size());
    }
    pieces.emplace_back(text);
    return pieces;
}

std::vector<std::string> lines_of(std::string_view text) {
    std::vector<std::string> lines = split(text, "\n");
    if (lines.back().empty()) {
        lines.pop_back();
    }
    return lines;
}

}  // namespace howdah::testing
