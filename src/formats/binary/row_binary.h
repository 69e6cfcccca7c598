// RowBinary: each row's values one after the other. A Nullable value starts with a byte that is 1 for NULL, and then
// ends there. A string, an array and a map start with their length as a varint. A tuple is its fields.
#pragma once
#include "formats/format_options.h"
#include "formats/input_format.h"
#include "formats/output_format.h"

namespace howdah {

enum class RowBinaryForm : std::uint8_t {
    plain,
    /// The number of columns and their names come first.
    names,
    /// Their types follow the names.
    names_and_types,
    /// For input: before each value is a byte which, if it is 1, stands for the column's default.
    defaults,
};

std::unique_ptr<OutputFormat> open_row_binary_output(const Schema& schema, const FormatOptions& options,
                                                     RowBinaryForm form);
std::unique_ptr<InputFormat> open_row_binary_input(const Schema& schema, const FormatOptions& options,
                                                   RowBinaryForm form);
/// The columns that a header with types names. None if `data` ends inside it.
Schema row_binary_schema(std::string_view data, const FormatOptions& options);

}  // namespace howdah
