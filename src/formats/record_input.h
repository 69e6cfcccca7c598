// The formats whose rows are in brackets: JSON's objects and arrays, and the tuples of Values.
#pragma once
#include <memory>

#include "formats/delimited_syntax.h"
#include "formats/input_format.h"

namespace howdah {

struct RecordSyntax {
    /// What begins a row: `{`, `[` or `(`.
    char opener = '{';
    /// Rows before the data. The first names the columns.
    Header header = Header::none;

    bool is_json() const { return opener != '('; }
    char quote() const { return is_json() ? '"' : '\''; }
};

/// Its segments hold whole rows and what lies between them.
std::unique_ptr<Splitter> make_record_splitter(RecordSyntax syntax);

std::unique_ptr<InputFormat> open_record_input(const Schema& schema, const FormatOptions& options, RecordSyntax syntax);

}  // namespace howdah
