#pragma once
#include <memory>

#include "formats/delimited_syntax.h"
#include "formats/input_format.h"

namespace howdah {

/// Its segments end with a line feed, and hold neither the header nor COPY's end marker `\.` and what follows it.
/// Outside COPY it finds the table's layout, given the `expected` columns, and leaves out empty rows. If none are
/// expected, every segment has a header: `c1`, `c2` and so on, for want of a real one.
std::unique_ptr<Splitter> make_line_splitter(DelimitedSyntax syntax, Schema expected);

/// Where each row of `text` starts. Requires: padding follows it.
std::vector<std::size_t> line_starts(std::string_view text, const DelimitedSyntax& syntax);

}  // namespace howdah
