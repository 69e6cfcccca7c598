#pragma once
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace howdah::testing {

/// One step of a SQL test file. tests/README.md describes the format.
struct Record {
    std::size_t line = 0;
    /// The first word of its head, such as `query`, and the rest.
    std::string kind;
    std::string argument;
    std::string sql;
    std::vector<std::string> expected;

    bool is_eventual = false;
    bool is_background = false;
    int repeats = 1;
};

std::vector<Record> parse_records(std::string_view text);

}  // namespace howdah::testing
