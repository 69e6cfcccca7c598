// The list of formats. A new one is a file that defines its opener, and an entry here.
#include "formats/formats.h"

#include <algorithm>
#include <functional>

#include "core/ascii.h"
#include "formats/binary/native.h"
#include "formats/binary/row_binary.h"
#include "formats/delimited.h"
#include "formats/inference.h"
#include "formats/parquet/parquet.h"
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
    std::function<void(ByteSource, Inference&)> infer;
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
            [=](auto& schema, auto& options) {
                return open_delimited_input(schema, syntax(options, arguments...), options);
            },
            [=](ByteSource stream, Inference& inference) {
                inference.add_delimited(std::move(stream), syntax(inference.options(), arguments...));
            }};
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
    format.infer = [=](ByteSource stream, Inference& inference) { inference.add_records(std::move(stream), syntax); };
    return format;
}

MakeLayout json(decltype(json_lines_layout) make, JsonRow row, Escaping escaping = Escaping::json) {
    return [=](auto& schema, auto& options) { return make(schema, options, row, escaping); };
}

Format raw(std::string_view name, Header header = Header::none) {
    Format format = delimited(name, DelimitedSyntax::raw, header);
    format.open_output = laid_out(name, raw_layout, header).open_output;
    return format;
}

Format whole_lines(std::string_view name) {
    Format format = delimited(name, DelimitedSyntax::whole_lines);
    format.open_output = laid_out(name, raw_layout).open_output;
    format.infer = [](const ByteSource& /*stream*/, Inference& inference) {
        inference.add_declared({{"line", TypeId::string}});
    };
    return format;
}

/// For a format that names its types near its start, of which `schema_of` gets more and more until it has enough.
decltype(Format::infer) from_start(Schema (*schema_of)(std::string_view, const FormatOptions&)) {
    return [=](const ByteSource& stream, Inference& inference) {
        std::string start;
        Schema columns;
        std::optional<std::string_view> bytes = stream();
        for (std::size_t wanted = 1 << 20; bytes && columns.empty() && wanted <= 1 << 30; wanted *= 4) {
            for (; bytes && start.size() < wanted; bytes = stream()) {
                start += *bytes;
            }
            columns = schema_of(start, inference.options());
        }
        inference.add_declared(columns);
    };
}

void infer_parquet(const ByteSource& stream, Inference& inference) {
    inference.add_declared(ParquetFile(UserFile::spool(stream)).columns());
}

Format row_binary(std::string_view name, RowBinaryForm form) {
    return {name, [=](auto& schema, auto& options) { return open_row_binary_output(schema, options, form); },
            [=](auto& schema, auto& options) { return open_row_binary_input(schema, options, form); },
            form == RowBinaryForm::names_and_types ? from_start(row_binary_schema) : nullptr};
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
        records("JSON", json(json_document_layout, JsonRow::object), {.opener = '{', .is_document = true}),
        laid_out("JSONStrings", json(json_document_layout, JsonRow::object, Escaping::json_string)),
        records("JSONCompact", json(json_document_layout, JsonRow::array), {.opener = '[', .is_document = true}),
        laid_out("JSONCompactStrings", json(json_document_layout, JsonRow::array, Escaping::json_string)),
        records("Values", values_layout, {'('}),
        raw("TabSeparatedRaw"),
        raw("TabSeparatedRawWithNames", Header::names),
        raw("TabSeparatedRawWithNamesAndTypes", Header::names_and_types),
        raw("TSVRaw"),
        raw("TSVRawWithNames", Header::names),
        raw("TSVRawWithNamesAndTypes", Header::names_and_types),
        raw("Raw"),
        raw("RawWithNames", Header::names),
        raw("RawWithNamesAndTypes", Header::names_and_types),
        laid_out("CustomSeparated", custom_layout),
        laid_out("CustomSeparatedWithNames", custom_layout, Header::names),
        laid_out("CustomSeparatedWithNamesAndTypes", custom_layout, Header::names_and_types),
        whole_lines("LineAsString"),
        laid_out("RawBLOB", blob_layout),
        laid_out("TSKV", tskv_layout),
        laid_out("Markdown", markdown_layout),
        laid_out("MD", markdown_layout),
        laid_out("SQLInsert", sql_insert_layout),
        {"Native", open_native_output, open_native_input, from_start(native_schema)},
        {"Parquet", open_parquet_output, open_parquet_input, infer_parquet},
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

void infer_from(std::string_view name, ByteSource stream, Inference& inference) {
    const Format& format = format_named(name);
    if (!format.infer) {
        throw Error(SqlState::feature_not_supported, "the columns cannot be inferred in format \"{}\"", format.name)
            .with_hint("Give a structure, such as 'a UInt8, b String'.");
    }
    format.infer(std::move(stream), inference);
}

}  // namespace howdah
