// The list of formats. A new one is a file that defines its opener, and an entry here.
#include "formats/formats.h"

#include <algorithm>
#include <functional>

#include "core/ascii.h"
#include "formats/binary/native.h"
#include "formats/binary/row_binary.h"
#include "formats/delimited.h"
#include "formats/inference.h"
#include "formats/postgres/copy_binary.h"
#include "formats/record_input.h"
#include "formats/row_syntax.h"

namespace howdah {

std::unique_ptr<OutputFormat> open_vertical_output(const Schema& schema, const FormatOptions& options);
std::unique_ptr<OutputFormat> open_pretty_output(const Schema& schema, const FormatOptions& options);

namespace {

template <typename Direction>
using Opener = std::function<std::unique_ptr<Direction>(const Schema&, const FormatOptions&)>;

struct Format {
    std::string_view name;
    Opener<OutputFormat> open_output;
    Opener<InputFormat> open_input;  // Empty if it is for output only.
    std::function<Schema(std::string_view data, const FormatOptions&)> infer;
};

/// Drops every row: for timing a query without its transfer.
class NullOutput final : public OutputFormat {
public:
    std::string_view content_type() const override { return "text/plain; charset=UTF-8"; }
    void write(const Chunk& /*chunk*/, FormattedRows& /*out*/) override {}
};

template <typename... Arguments>
Format delimited(std::string_view name, DelimitedSyntax (*syntax)(const FormatOptions&, Arguments...),
                 Arguments... arguments) {
    return {name,
            [=](auto& schema, auto& options) { return open_delimited_output(schema, syntax(options, arguments...)); },
            [=](auto& schema, auto& options) { return open_delimited_input(schema, syntax(options, arguments...)); },
            [=](auto data, auto& options) { return infer_delimited_schema(data, syntax(options, arguments...)); }};
}

using MakeLayout = std::function<RowSyntax(const Schema&, const FormatOptions&)>;

Format laid_out(std::string_view name, const MakeLayout& make, Header header = Header::none) {
    return {name, [=](auto& schema, auto& options) {
                RowSyntax layout = make(schema, options);
                layout.header = header;
                return open_layout_output(std::move(layout), schema, options);
            }};
}

Format records(std::string_view name, const MakeLayout& make, RecordSyntax syntax) {
    Format format = laid_out(name, make, syntax.header);
    format.open_input = [=](auto& schema, auto& options) { return open_record_input(schema, options, syntax); };
    format.infer = [=](auto data, auto& /*options*/) { return infer_record_schema(data, syntax); };
    return format;
}

MakeLayout json(decltype(json_lines_layout) make, JsonRow row, Escaping escaping = Escaping::json) {
    return [=](auto& schema, auto& options) { return make(schema, options, row, escaping); };
}

Format row_binary(std::string_view name, RowBinaryForm form) {
    return {name, [=](auto& schema, auto& options) { return open_row_binary_output(schema, options, form); },
            [=](auto& schema, auto& options) { return open_row_binary_input(schema, options, form); },
            form == RowBinaryForm::names_and_types ? row_binary_schema : nullptr};
}

const std::vector<Format>& all_formats() {
    static const std::vector<Format> formats = {
        delimited(copy_text_format, DelimitedSyntax::copy_text),
        delimited(copy_csv_format, DelimitedSyntax::copy_csv),
        {copy_binary_format, open_copy_binary_output, open_copy_binary_input},
        delimited("CSV", DelimitedSyntax::csv, Header::none),
        delimited("CSVWithNames", DelimitedSyntax::csv, Header::names),
        delimited("CSVWithNamesAndTypes", DelimitedSyntax::csv, Header::names_and_types),
        delimited("TabSeparated", DelimitedSyntax::tab_separated, Header::none),
        delimited("TabSeparatedWithNames", DelimitedSyntax::tab_separated, Header::names),
        delimited("TabSeparatedWithNamesAndTypes", DelimitedSyntax::tab_separated, Header::names_and_types),
        delimited("TSV", DelimitedSyntax::tab_separated, Header::none),
        delimited("TSVWithNames", DelimitedSyntax::tab_separated, Header::names),
        delimited("TSVWithNamesAndTypes", DelimitedSyntax::tab_separated, Header::names_and_types),
        records("JSONEachRow", json(json_lines_layout, JsonRow::object), {'{'}),
        records("JSONLines", json(json_lines_layout, JsonRow::object), {'{'}),
        records("NDJSON", json(json_lines_layout, JsonRow::object), {'{'}),
        records("JSONL", json(json_lines_layout, JsonRow::object), {'{'}),
        records("JSONCompactEachRow", json(json_lines_layout, JsonRow::array), {'['}),
        records("JSONCompactEachRowWithNames", json(json_lines_layout, JsonRow::array), {'[', Header::names}),
        records("JSONCompactEachRowWithNamesAndTypes", json(json_lines_layout, JsonRow::array),
                {'[', Header::names_and_types}),
        laid_out("JSONStringsEachRow", json(json_lines_layout, JsonRow::object, Escaping::json_string)),
        laid_out("JSONCompactStringsEachRow", json(json_lines_layout, JsonRow::array, Escaping::json_string)),
        laid_out("JSONCompactStringsEachRowWithNames", json(json_lines_layout, JsonRow::array, Escaping::json_string),
                 Header::names),
        laid_out("JSONCompactStringsEachRowWithNamesAndTypes",
                 json(json_lines_layout, JsonRow::array, Escaping::json_string), Header::names_and_types),
        laid_out("JSON", json(json_document_layout, JsonRow::object)),
        laid_out("JSONStrings", json(json_document_layout, JsonRow::object, Escaping::json_string)),
        laid_out("JSONCompact", json(json_document_layout, JsonRow::array)),
        laid_out("JSONCompactStrings", json(json_document_layout, JsonRow::array, Escaping::json_string)),
        records("Values", values_layout, {'('}),
        laid_out("TabSeparatedRaw", raw_layout),
        laid_out("TabSeparatedRawWithNames", raw_layout, Header::names),
        laid_out("TabSeparatedRawWithNamesAndTypes", raw_layout, Header::names_and_types),
        laid_out("TSVRaw", raw_layout),
        laid_out("TSVRawWithNames", raw_layout, Header::names),
        laid_out("TSVRawWithNamesAndTypes", raw_layout, Header::names_and_types),
        laid_out("Raw", raw_layout),
        laid_out("RawWithNames", raw_layout, Header::names),
        laid_out("RawWithNamesAndTypes", raw_layout, Header::names_and_types),
        laid_out("CustomSeparated", custom_layout),
        laid_out("CustomSeparatedWithNames", custom_layout, Header::names),
        laid_out("CustomSeparatedWithNamesAndTypes", custom_layout, Header::names_and_types),
        laid_out("LineAsString", raw_layout),
        laid_out("RawBLOB", blob_layout),
        laid_out("TSKV", tskv_layout),
        laid_out("Markdown", markdown_layout),
        laid_out("MD", markdown_layout),
        laid_out("SQLInsert", sql_insert_layout),
        {"Native", open_native_output, open_native_input, native_schema},
        row_binary("RowBinary", RowBinaryForm::plain),
        row_binary("RowBinaryWithNames", RowBinaryForm::names),
        row_binary("RowBinaryWithNamesAndTypes", RowBinaryForm::names_and_types),
        row_binary("RowBinaryWithDefaults", RowBinaryForm::defaults),
        {"Pretty", open_pretty_output},
        {"PrettyCompact", open_pretty_output},
        {"PrettyNoEscapes", open_pretty_output},
        {"PrettyCompactNoEscapes", open_pretty_output},
        {"Vertical", open_vertical_output},
        {"Null", [](auto& /*schema*/, auto& /*options*/) { return std::make_unique<NullOutput>(); }},
    };
    return formats;
}

const Format& format_named(std::string_view name) {
    std::vector<std::string> names;
    for (const Format& format : all_formats()) {
        if (equal_ignoring_case(format.name, name)) {
            return format;
        }
        names.emplace_back(format.name);
    }
    throw Error(SqlState::feature_not_supported, "format \"{}\" is not supported", name)
        .with_hint("Among the formats are CSV, TabSeparated, JSON, JSONEachRow, Values, Pretty and Vertical.")
        .suggesting(name, names);
}

}  // namespace

std::unique_ptr<OutputFormat> open_output_format(std::string_view name, const Schema& schema,
                                                 const FormatOptions& options) {
    return format_named(name).open_output(schema, options);
}

std::unique_ptr<InputFormat> open_input_format(std::string_view name, const Schema& schema,
                                               const FormatOptions& options) {
    const Format& format = format_named(name);
    if (!format.open_input) {
        throw Error(SqlState::feature_not_supported, "format \"{}\" is for output only", format.name);
    }
    return format.open_input(schema, options);
}

Schema infer_schema(std::string_view name, std::string_view data, const FormatOptions& options) {
    const Format& format = format_named(name);
    Schema schema = format.infer ? format.infer(data, options) : Schema();
    if (schema.empty()) {
        throw Error(SqlState::feature_not_supported, "the columns cannot be inferred from this data in format \"{}\"",
                    name)
            .with_hint("Give a structure, such as 'a UInt8, b String'.");
    }
    return schema;
}

}  // namespace howdah
