// Most text formats differ only in what they put around values, so each of those is a RowSyntax.
#pragma once
#include <memory>
#include <string>
#include <vector>

#include "formats/delimited_syntax.h"
#include "formats/field_writer.h"
#include "formats/output_format.h"

namespace howdah {

struct RowSyntax {
    Escaping escaping = Escaping::raw;
    std::string content_type = "text/plain; charset=UTF-8";
    std::string before_rows;
    std::string row_start;
    /// What comes before each column's value; or nothing.
    std::vector<std::string> labels;
    std::string between_fields;
    std::string row_end = "\n";
    std::string between_rows;
    std::string after_rows;
    Header header = Header::none;
    /// Whether the rows are the `data` of a JSON document, which ends with totals, extremes and the count of rows.
    bool is_json_document = false;
    /// Whether totals and extremes follow an empty line. If neither this nor the above, they are left out.
    bool shows_totals = false;
    /// FieldWriter's.
    std::size_t depth = 0;
};

std::unique_ptr<OutputFormat> open_layout_output(RowSyntax layout, const Schema& schema, const FormatOptions& options);

/// How JSON gives a row.
enum class JsonRow : std::uint8_t { object, array };

RowSyntax json_lines_layout(const Schema& schema, const FormatOptions& options, JsonRow row, Escaping escaping);
RowSyntax json_document_layout(const Schema& schema, const FormatOptions& options, JsonRow row, Escaping escaping);
RowSyntax values_layout(const Schema& schema, const FormatOptions& options);
RowSyntax sql_insert_layout(const Schema& schema, const FormatOptions& options);
RowSyntax tskv_layout(const Schema& schema, const FormatOptions& options);
RowSyntax markdown_layout(const Schema& schema, const FormatOptions& options);
RowSyntax raw_layout(const Schema& schema, const FormatOptions& options);
RowSyntax blob_layout(const Schema& schema, const FormatOptions& options);
RowSyntax custom_layout(const Schema& schema, const FormatOptions& options);

}  // namespace howdah
