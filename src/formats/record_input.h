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
    /// The rows may be the `data` of a JSON document, whose `meta` is then the header.
    bool is_document = false;

    bool is_json() const { return opener != '('; }
    char quote() const { return is_json() ? '"' : '\''; }
};

/// Its segments hold whole rows and what lies between them.
std::unique_ptr<Splitter> make_record_splitter(RecordSyntax syntax);

/// Where each row of such a segment starts.
std::vector<std::size_t> record_starts(std::string_view text, RecordSyntax syntax);

struct RecordHeader {
    std::vector<std::string> names;
    std::vector<std::string> types;
};
/// Reads a segment's header, which may be empty.
RecordHeader read_record_header(std::string_view header, RecordSyntax syntax);

std::unique_ptr<InputFormat> open_record_input(const Schema& schema, const FormatOptions& options, RecordSyntax syntax);

}  // namespace howdah
