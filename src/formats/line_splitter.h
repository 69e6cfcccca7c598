#pragma once
#include <memory>

#include "formats/delimited_syntax.h"
#include "formats/input_format.h"

namespace howdah {

/// Its segments end with a line feed, and hold neither the header nor COPY's end marker `\.` and what follows it.
std::unique_ptr<Splitter> make_line_splitter(DelimitedSyntax syntax);

}  // namespace howdah
