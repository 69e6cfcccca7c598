#include "formats/table_layout.h"

#include <algorithm>
#include <map>

#include "core/ascii.h"
#include "core/escaping.h"
#include "formats/column_names.h"
#include "formats/value_guess.h"

namespace howdah {
namespace {

using Text = std::string_view;
using Origin = FormatOptions::Origin;

constexpr std::size_t sample_rows = 100;
constexpr std::size_t most_title_rows = 20;

struct SampleRow {
    std::size_t offset = 0;
    std::vector<std::string> fields;

    std::size_t filled() const { return fields.size() - std::ranges::count(fields, ""); }
};
using Sample = std::vector<SampleRow>;

/// In a file, empty rows are left out.
Sample sample_of(Text text, const DelimitedSyntax& syntax, std::size_t rows) {
    Sample sample;
    for (Text rest = text; !rest.empty() && sample.size() < rows;) {
        SampleRow row{text.size() - rest.size(), take_fields(rest, syntax)};
        if (row.filled() > 0 || syntax.origin == Origin::statement) {
            sample.push_back(std::move(row));
        }
    }
    return sample;
}

/// `syntax` itself, and then the same with each other delimiter that people use.
std::vector<DelimitedSyntax> variants_of(const DelimitedSyntax& syntax) {
    std::vector variants = {syntax};
    for (const char delimiter : Text(syntax.guesses_delimiter ? ";\t|" : "")) {
        variants.emplace_back(syntax).delimiter = delimiter;
    }
    return variants;
}

bool is_typed(const std::string& field) {
    return !field.empty() && !is_only_text(field);
}

/// Whether it names most of the expected columns, or nothing else.
bool names_columns(const SampleRow& row, const Schema& expected) {
    const std::size_t known =
        std::ranges::count_if(row.fields, [&](auto& name) { return find_column(expected, name).has_value(); });
    return known > 0 && (known == row.fields.size() || (known > 1 && 2 * known > expected.size()));
}

TableLayout layout_for_columns(Text text, const DelimitedSyntax& syntax, const Schema& expected) {
    // Without a promise of a header, the first row may be data, and so nothing is taken for a title.
    const bool may_have_title = syntax.header != Header::none || syntax.origin != Origin::statement;
    const std::vector<DelimitedSyntax> variants = variants_of(syntax);
    for (const DelimitedSyntax& variant : variants) {
        const Sample sample = sample_of(text, variant, may_have_title ? most_title_rows : 1);
        for (const SampleRow& row : sample) {
            if ((syntax.header != Header::none || syntax.detects_header) && names_columns(row, expected) &&
                (row.fields.size() > 1 || (sample.back().fields.size() == 1 && row.offset == sample[0].offset)) &&
                (may_have_title || row.fields.size() == expected.size())) {
                return {row.offset, variant.delimiter, std::max(syntax.header, Header::names), row.fields.size()};
            }
        }
        if (!may_have_title && !sample.empty() && sample[0].fields.size() == expected.size()) {
            return {0, variant.delimiter, Header::none, expected.size()};
        }
    }
    const auto fitting = std::ranges::find_if(variants, [&](const DelimitedSyntax& variant) {
        Text rest = text;
        return take_fields(rest, variant).size() == expected.size();
    });
    return {0, fitting != variants.end() ? fitting->delimiter : syntax.delimiter, syntax.header, expected.size()};
}

/// The commonest number of fields, and how many rows have it. The greatest tells the delimiter.
struct Regularity {
    std::size_t rows = 0;
    std::size_t typed_bytes = 0;  // A wrong delimiter spoils numbers: commas cut `a;1,5;2,5` as evenly as semicolons.
    std::size_t width = 1;
    auto operator<=>(const Regularity&) const = default;
};

Regularity regularity_of(const Sample& sample) {
    std::map<std::size_t, std::size_t> rows_by_width;
    Regularity best;
    for (const SampleRow& row : sample) {
        best = std::max(best, {.rows = ++rows_by_width[row.fields.size()], .width = row.fields.size()});
    }
    for (const SampleRow& row : sample) {
        for (const std::string& field : row.fields) {
            best.typed_bytes += is_typed(field) ? field.size() : 0;
        }
    }
    return best;
}

/// Such as `Country,2019,2020`.
bool lists_years(const SampleRow& row) {
    std::vector<std::string> typed;
    std::ranges::copy_if(row.fields, std::back_inserter(typed), is_typed);
    return typed.size() >= 2 && typed.size() < row.fields.size() &&
           std::ranges::adjacent_find(typed, std::greater_equal()) == typed.end() &&
           std::ranges::all_of(typed, [](auto& text) { return text.size() == 4 && text >= "1800" && text < "2200"; });
}

bool may_be_header(const SampleRow& row) {
    return std::ranges::none_of(row.fields, is_typed) || lists_years(row);
}

/// Whether a column has text in the first row, and values of another type in most of the others.
bool has_text_above_values(std::span<const SampleRow> rows) {
    for (std::size_t column = 0; column < rows[0].fields.size(); ++column) {
        std::size_t typed = 0;
        std::size_t filled = 0;
        for (const SampleRow& row : rows.subspan(1)) {
            filled += column < row.fields.size() && !row.fields[column].empty() ? 1 : 0;
            typed += column < row.fields.size() && is_typed(row.fields[column]) ? 1 : 0;
        }
        if (2 * typed > filled && !rows[0].fields[column].empty() && !is_typed(rows[0].fields[column])) {
            return true;
        }
    }
    return false;
}

/// The rows above the header: short or sparse ones, if one that can be a header follows them.
std::size_t count_title_rows(const Sample& sample, std::size_t width) {
    bool are_all_sparse = true;  // A fuller row may be the header itself, with a name too few.
    for (std::size_t i = 0; i < std::min(sample.size(), most_title_rows); ++i) {
        const SampleRow& row = sample[i];
        const bool is_sparse = 2 * row.filled() <= width && (width > 2 || !row.fields[0].empty());
        if (row.fields.size() >= width && !is_sparse) {
            const bool is_surely_header =
                has_text_above_values(std::span(sample).subspan(i)) || (width > 2 && are_all_sparse);
            return may_be_header(row) && is_surely_header ? i : 0;
        }
        are_all_sparse = are_all_sparse && is_sparse;
    }
    return 0;
}

TableLayout layout_by_text(Text text, const DelimitedSyntax& syntax) {
    const bool is_file = syntax.origin != Origin::statement;
    Sample sample;
    TableLayout layout{.delimiter = syntax.delimiter, .header = syntax.header};
    Regularity best;
    for (const DelimitedSyntax& variant : is_file ? variants_of(syntax) : std::vector{syntax}) {
        Sample rows = sample_of(text, variant, sample_rows);
        const Regularity regularity = regularity_of(rows);
        if (sample.empty() || (regularity.width > 1 && (best.width == 1 || regularity > best))) {
            sample = std::move(rows);
            best = regularity;
            layout.delimiter = variant.delimiter;
        }
    }
    if (sample.empty()) {
        return layout;
    }
    const std::span table = std::span(sample).subspan(is_file ? count_title_rows(sample, best.width) : 0);
    layout.offset = table[0].offset;
    layout.width = table[0].fields.size();
    const bool has_header = syntax.origin == Origin::unnamed_file
                                ? may_be_header(table[0]) || has_text_above_values(table)
                                : std::ranges::none_of(table[0].fields, is_typed) && has_text_above_values(table);
    if (syntax.detects_header && has_header) {
        layout.header = std::max(layout.header, Header::names);
    }
    return layout;
}

/// Reads from just after an opening quote to just after the closing one.
void take_quoted(Text& rest, char quote, std::string& field) {
    while (!rest.empty()) {
        const Text run = rest.substr(0, rest.find(quote));
        field += run;
        rest.remove_prefix(std::min(run.size() + 1, rest.size()));
        if (!rest.starts_with(quote)) {
            return;
        }
        field += quote;
        rest.remove_prefix(1);
    }
}

}  // namespace

TableLayout find_layout(Text text, const DelimitedSyntax& syntax, const Schema& expected) {
    std::size_t skipped = 0;
    for (std::uint64_t line = 0; line < syntax.skipped_lines && skipped < text.size(); ++line) {
        skipped = std::min(text.find('\n', skipped), text.size() - 1) + 1;
    }
    text.remove_prefix(skipped);
    TableLayout layout = expected.empty() ? layout_by_text(text, syntax) : layout_for_columns(text, syntax, expected);
    layout.offset += skipped;
    return layout;
}

std::vector<std::string> take_fields(Text& rest, const DelimitedSyntax& syntax) {
    std::vector<std::string> fields(1);
    while (!rest.empty()) {
        const char byte = rest[0];
        rest.remove_prefix(1);
        if (byte == '\n') {
            break;
        }
        if (byte == syntax.delimiter) {
            fields.emplace_back();
        } else if (syntax.is_csv && byte == syntax.quote && trim_spaces(fields.back()).empty()) {
            take_quoted(rest, syntax.quote, fields.back());
        } else if (syntax.has_backslashes() && byte == '\\' && !rest.empty()) {
            fields.back().append({byte, rest[0]});
            rest.remove_prefix(1);
        } else {
            fields.back() += byte;
        }
    }
    for (std::string& field : fields) {
        const std::string written(trim_spaces(field));
        field.clear();
        if (written != syntax.null_text) {
            syntax.has_backslashes() ? append_without_backslashes(field, written) : void(field = written);
        }
    }
    return fields;
}

}  // namespace howdah
