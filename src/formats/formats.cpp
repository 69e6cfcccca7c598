// The list of formats. A new one is a file that defines its opener, and an entry here.
#include "formats/formats.h"

#include <algorithm>
#include <functional>

#include "core/ascii.h"
#include "formats/delimited.h"
#include "formats/postgres/copy_binary.h"

namespace howdah {

std::unique_ptr<OutputFormat> open_vertical_output(const Schema& schema, const FormatOptions& options);

namespace {

template <typename Direction>
using Opener = std::function<std::unique_ptr<Direction>(const Schema&, const FormatOptions&)>;

struct Format {
    std::string_view name;
    Opener<OutputFormat> open_output;
    Opener<InputFormat> open_input;  // Empty if it is for output only.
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
            [=](auto& schema, auto& options) { return open_delimited_input(schema, syntax(options, arguments...)); }};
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
        .with_hint(
            "The formats are CSV and TabSeparated, each also WithNames or WithNamesAndTypes; Vertical; and Null.")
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

}  // namespace howdah
