#include "formats/delimited_syntax.h"

#include "core/error.h"

namespace howdah {
namespace {

void require(bool condition, std::string_view complaint, SqlState state = SqlState::invalid_parameter_value) {
    if (!condition) {
        throw Error(state, "{}", complaint);
    }
}

char single_character(const std::optional<std::string>& option, std::string_view name, char otherwise) {
    require(!option || option->size() == 1, fmt::format("COPY {} must be a single one-byte character", name),
            SqlState::feature_not_supported);
    const char character = option ? option->front() : otherwise;
    require(character != '\n' && character != '\r', fmt::format("COPY {} cannot be newline or carriage return", name));
    return character;
}

DelimitedSyntax with_options(DelimitedSyntax syntax, const FormatOptions& options) {
    require(syntax.is_csv || !options.quote, "COPY quote available only in CSV mode", SqlState::feature_not_supported);
    require(syntax.is_csv || !options.escape, "COPY escape available only in CSV mode",
            SqlState::feature_not_supported);
    syntax.text.zone = options.zone;
    syntax.delimiter = single_character(options.delimiter, "delimiter", syntax.delimiter);
    syntax.quote = single_character(options.quote, "quote", syntax.quote);
    syntax.escape = single_character(options.escape, "escape", syntax.quote);
    syntax.null_text = options.null_text.value_or(syntax.null_text);
    if (options.header && syntax.header == Header::none) {
        syntax.header = Header::names;
    }

    const auto null_has = [&](char c) { return syntax.null_text.find(c) != std::string::npos; };
    require(!null_has('\n') && !null_has('\r'), "COPY null representation cannot use newline or carriage return");
    require(!null_has(syntax.delimiter), "COPY delimiter must not appear in the NULL specification");
    if (syntax.is_csv) {
        require(syntax.delimiter != syntax.quote, "COPY delimiter and quote must be different");
        require(!null_has(syntax.quote), "CSV quote character must not appear in the NULL specification");
    } else {
        constexpr std::string_view used_in_escapes = "\\.abcdefghijklmnopqrstuvwxyz0123456789";
        require(used_in_escapes.find(syntax.delimiter) == std::string_view::npos,
                fmt::format("COPY delimiter cannot be \"{}\"", syntax.delimiter));
    }
    return syntax;
}

void add_columns(const NamedType& column, const DelimitedSyntax& syntax, Schema& columns) {
    if (!is_spread(column.type, syntax)) {
        columns.push_back(column);
        return;
    }
    const std::span<const std::string> names = column.type.field_names();
    for (std::size_t i = 0; i < column.type.fields().size(); ++i) {
        const std::string field = names.empty() ? std::to_string(i + 1) : names[i];
        add_columns({column.name + "." + field, column.type.fields()[i]}, syntax, columns);
    }
}

}  // namespace

DelimitedSyntax DelimitedSyntax::copy_text(const FormatOptions& options) {
    return with_options({.text = {TextStyle::postgres}}, options);
}

DelimitedSyntax DelimitedSyntax::copy_csv(const FormatOptions& options) {
    return with_options({.text = {TextStyle::postgres}, .is_csv = true, .delimiter = ',', .null_text = ""}, options);
}

DelimitedSyntax DelimitedSyntax::tab_separated(const FormatOptions& options, Header header) {
    return with_options({.null_text = options.setting("format_tsv_null_representation"),
                         .header = header,
                         .origin = options.origin,
                         .detects_header = options.is_on("input_format_tsv_detect_header"),
                         .skipped_lines = options.count("input_format_tsv_skip_first_lines")},
                        options);
}

DelimitedSyntax DelimitedSyntax::csv(const FormatOptions& options, Header header) {
    return with_options({.is_csv = true,
                         .delimiter = single_character(options.setting("format_csv_delimiter"), "delimiter", ','),
                         .null_text = options.setting("format_csv_null_representation"),
                         .header = header,
                         .origin = options.origin,
                         .guesses_delimiter = !options.is_given("format_csv_delimiter"),
                         .detects_header = options.is_on("input_format_csv_detect_header"),
                         .skipped_lines = options.count("input_format_csv_skip_first_lines")},
                        options);
}

DelimitedSyntax DelimitedSyntax::raw(const FormatOptions& options, Header header) {
    DelimitedSyntax syntax = tab_separated(options, header);
    syntax.is_raw = true;
    return syntax;
}

DelimitedSyntax DelimitedSyntax::whole_lines(const FormatOptions& options) {
    return {.text = {.zone = options.zone}, .is_raw = true, .delimiter = '\n', .null_text = "\n"};
}

DelimitedSyntax DelimitedSyntax::in(const Segment& segment) const {
    DelimitedSyntax syntax = *this;
    syntax.delimiter = segment.delimiter != 0 ? segment.delimiter : delimiter;
    return syntax;
}

Schema columns_in_lines(const Schema& schema, const DelimitedSyntax& syntax) {
    Schema columns;
    for (const NamedType& column : schema) {
        add_columns(column, syntax, columns);
    }
    return columns;
}

bool is_spread(const Type& type, const DelimitedSyntax& syntax) {
    return syntax.is_clickhouse_csv() && !type.fields().empty() && !type.is_nullable();
}

}  // namespace howdah
