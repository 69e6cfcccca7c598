#include "exec/files/appending.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/ascii.h"
#include "formats/column_names.h"
#include "formats/format_detection.h"
#include "formats/formats.h"
#include "formats/table_layout.h"
#include "formats/text_encoding.h"
#include "formats/user_file.h"

namespace howdah {
namespace {

std::string start_of(const ByteSource& stream) {
    constexpr std::size_t enough_bytes = 1 << 20;
    std::string start;
    while (start.size() < enough_bytes) {
        const std::optional<std::string_view> bytes = stream();
        if (!bytes) {
            break;
        }
        start += *bytes;
    }
    return start;
}

Error misfit(std::string_view reason) {
    return Error(SqlState::datatype_mismatch, "the rows cannot be appended to the file, since {}", reason)
        .with_hint("Write the columns that it has, or set engine_file_truncate_on_insert = 1 to replace it.");
}

/// By name if the first row names all the columns, and else by position, unless a name contradicts that.
std::vector<std::size_t> order_of(const std::vector<std::string>& first_row, bool is_header, const Schema& columns) {
    if (first_row.size() != columns.size()) {
        throw misfit(fmt::format("it has {} columns, and they have {}", first_row.size(), columns.size()));
    }
    std::vector<std::size_t> order;
    bool is_in_order = true;
    for (std::size_t i = 0; i < first_row.size(); ++i) {
        if (const std::optional<std::size_t> found = find_column(columns, first_row[i])) {
            order.push_back(*found);
            is_in_order = is_in_order && (*found == i || columns[i].name == first_row[i]);
        }
    }
    if (is_in_order || !is_header) {
        return {};
    }
    if (std::set(order.begin(), order.end()).size() != columns.size()) {
        throw misfit(fmt::format("its columns are {}", fmt::join(first_row, ", ")));
    }
    return order;
}

void fit_to_table(const std::string& start, const Schema& columns, FileLayout& rows) {
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
        throw misfit("it is in UTF-16");
    }
    const std::string format = ascii_lower(rows.format);
    const Header header = format.find("withnames") != std::string::npos ? Header::names : Header::none;
    DelimitedSyntax syntax =
        (format.starts_with("csv") ? DelimitedSyntax::csv : DelimitedSyntax::tab_separated)(rows.options, header);
    const Schema fields = columns_in_lines(columns, syntax);
    const std::string text = start_of(as_plain_text(stream_of(start), rows.options.setting("input_format_encoding")));
    const TableLayout table = find_layout(text, syntax, {});
    if (table.width == 0) {
        return;
    }
    syntax.delimiter = table.delimiter;
    rows.options.delimiter = std::string(1, table.delimiter);
    std::string_view rest = std::string_view(text).substr(table.offset);
    const std::vector<std::string> first_row = take_fields(rest, syntax);
    const bool names_all =
        std::ranges::all_of(first_row, [&](const std::string& name) { return find_column(fields, name).has_value(); });
    rows.order = order_of(first_row, table.header != Header::none || names_all, fields);
    if (!rows.order.empty() && fields.size() != columns.size()) {
        throw misfit("its columns are in another order, and a tuple is among them");
    }
}

}  // namespace

FileLayout layout_for_appending(const Path& path, StreamCodec codec, const Schema& columns, FileLayout wanted,
                                bool is_format_named) {
    const std::string start = start_of(decompressing(codec, UserFile::open(path).stream()));
    const std::string format = ascii_lower(wanted.format);
    if (format.starts_with("csv") || format.starts_with("tsv") || format.starts_with("tabseparated")) {
        wanted.options.origin = is_format_named ? FormatOptions::Origin::file : FormatOptions::Origin::unnamed_file;
        if (!is_format_named) {
            wanted.format = detect_format(path, stream_of(start), wanted.options).name;
        }
        fit_to_table(start, columns, wanted);
    } else if (format.find("withnames") != std::string::npos) {
        FormattedRows header;
        open_output_format(wanted.format, columns, wanted.options)->begin(header);
        if (!start.starts_with(header.bytes)) {
            throw misfit("its header differs from theirs");
        }
    }
    return wanted;
}

}  // namespace howdah
