// The columns that the rows in `data` seem to have: none if there are no rows, or if the syntax allows no guess.
#pragma once
#include "formats/record_input.h"

namespace howdah {

Schema infer_record_schema(std::string_view data, RecordSyntax syntax);
Schema infer_delimited_schema(std::string_view data, const DelimitedSyntax& syntax);

}  // namespace howdah
