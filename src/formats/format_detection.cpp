#include "formats/format_detection.h"

#include <array>

#include "core/ascii.h"
#include "formats/text_encoding.h"

namespace howdah {
namespace {

using Text = std::string_view;

struct Extension {
    Text name;
    Text format;
    /// Whether reading takes its word. Otherwise the contents decide.
    bool is_certain = false;
};

constexpr auto extensions = std::to_array<Extension>({
    {"csv", "CSVWithNames"},
    {"tsv", "TSVWithNames"},
    {"json", "JSON"},
    {"jsonl", "JSONEachRow", true},
    {"ndjson", "JSONEachRow", true},
    {"parquet", "Parquet", true},
    {"native", "Native", true},
    {"values", "Values", true},
    {"md", "Markdown"},
});

constexpr auto unreadable = std::to_array<std::pair<Text, Text>>({
    {"PK\x03\x04", "a ZIP archive or a spreadsheet"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook"},
    {"ARROW1", "an Arrow file"},
    {"Obj\x01", "an Avro file"},
    {"SQLite format 3", "an SQLite database"},
    {"BZh91AY", "compressed with bzip2"},
    {"\xFD\x37zXZ", "compressed with xz"},
    {"%PDF-", "a PDF document"},
    {"<?xml", "XML"},
    {"<!DOCTYPE", "a web page"},
});

std::string extension_of(const Path& path) {
    const std::string dotted = ascii_lower(path.extension().string());
    return dotted.empty() ? dotted : dotted.substr(1);
}

/// One that is not known has no format.
Extension known_extension(const Path& path) {
    const std::string name = extension_of(codec_of_name(path) == StreamCodec::none ? path : path.stem());
    const auto* found = std::ranges::find(extensions, name, &Extension::name);
    return found != extensions.end() ? *found : Extension();
}

/// Whether TabSeparated's writers put it after a backslash.
bool is_escape(char letter) {
    return Text("\\'tnr0bfN").find(letter) != Text::npos;
}

/// Databases write tabs with backslash escapes, and spreadsheets with the quotes of CSV.
DetectedFormat kind_of_tab_separated(Text text) {
    bool has_escapes = false;
    for (std::size_t i = text.find('\\'); i < text.size() - 1; i = text.find('\\', i + 2)) {
        if (!is_escape(text[i + 1])) {
            return {"CSV"};
        }
        has_escapes = has_escapes || text[i + 1] != 'N';
    }
    for (std::size_t open = text.find('"'); open != Text::npos; open = text.find('"', open + 1)) {
        const std::size_t close = text.find('"', open + 1);
        if (close >= text.size() - 1 || (open > 0 && text[open - 1] != '\t' && text[open - 1] != '\n')) {
            continue;
        }
        const bool needs_quotes = text.substr(open, close - open).find_first_of("\t\n,") != Text::npos;
        const bool ends_field = Text("\t\r\n").find(text[close + 1]) != Text::npos;
        if (!has_escapes && (text[close + 1] == '"' || (ends_field && (needs_quotes || open < text.find('\n'))))) {
            return {"CSV"};
        }
    }
    if (!has_escapes) {
        return {"TSV"};
    }
    return {"TSV", Error(SqlState::successful_completion, "backslashes are read as escapes, such as \\t for a tab")
                       .with_hint("Name the format TSVRaw to keep them.")};
}

/// JSON Lines, whose first row could otherwise pass for a document with a `data` field.
bool has_object_per_line(Text text) {
    const Text first = text.substr(0, text.find('\n'));
    return first.starts_with('{') && trim_spaces(first).ends_with('}') &&
           trim_spaces(text.substr(first.size())).starts_with('{');
}

}  // namespace

StreamCodec codec_of_name(const Path& path) {
    return find_compression(extension_of(path)).value_or(StreamCodec::none);
}

DetectedFormat detect_format(const Path& path, const ByteSource& stream, const FormatOptions& options) {
    const Extension extension = known_extension(path);
    const std::string head(stream().value_or(""));
    for (const auto& [start, kind] : unreadable) {
        if (head.starts_with(start)) {
            throw Error(SqlState::feature_not_supported, "it is {}, which is not supported", kind)
                .with_hint("Save it as CSV, JSON or Parquet.");
        }
    }
    if (head.starts_with("PAR1\x15") || extension.is_certain) {
        return {std::string(head.starts_with("PAR1\x15") ? "Parquet" : extension.format)};
    }
    const ByteSource whole = [&, first = stream_of(head)] {
        const std::optional<Text> bytes = first();
        return bytes ? bytes : stream();
    };
    const std::string sample(as_plain_text(whole, options.setting("input_format_encoding"))().value_or(""));
    const Text text = trim_spaces(sample);
    const bool has_objects =
        text.starts_with('{') || (text.starts_with('[') && trim_spaces(text.substr(1)).starts_with('{'));
    if (extension.name == "json" || (has_objects && extension.name.empty())) {
        if (has_object_per_line(text)) {
            return {"JSONEachRow"};
        }
        return {text.starts_with('[') && !has_objects && text != "[]" ? "JSONCompactEachRow" : "JSON"};
    }
    const bool is_one_column = text.find_first_of(",;|") == Text::npos;
    if (extension.name == "tsv" && (text.find('\t') != Text::npos || is_one_column)) {
        return kind_of_tab_separated(text);
    }
    return {"CSV"};
}

Text format_for_new_file(const Path& path) {
    if (const Text format = known_extension(path).format; !format.empty()) {
        return format;
    }
    throw Error(SqlState::invalid_parameter_value, "the name \"{}\" does not tell a format", path.filename().string())
        .with_hint("End it in .csv, .tsv, .json, .jsonl or .parquet, or give the format as the second argument.");
}

}  // namespace howdah
