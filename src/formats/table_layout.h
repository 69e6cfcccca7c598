// Finds the table in delimited text as people save it.
#pragma once
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "formats/delimited_syntax.h"

namespace howdah {

struct TableLayout {
    /// Where its first row starts, which is the header if it has one.
    std::size_t offset = 0;
    char delimiter = ',';
    Header header = Header::none;
    std::size_t width = 0;
};

/// `text` is the start of the input. `expected` are the columns that it should have; if none, the text alone decides.
TableLayout find_layout(std::string_view text, const DelimitedSyntax& syntax, const Schema& expected);

/// Drops one row from `rest`, and gives its fields without their quotes. It is slow, and never fails.
std::vector<std::string> take_fields(std::string_view& rest, const DelimitedSyntax& syntax);

}  // namespace howdah
