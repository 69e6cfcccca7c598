#include "formats/line_splitter.h"

#include <algorithm>

#include "core/error.h"
#include "core/set_bits.h"
#include "formats/buffering_splitter.h"
#include "formats/byte_search.h"
#include "formats/column_names.h"
#include "formats/separator_scanner.h"
#include "formats/table_layout.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// Calls `take_row` for each whole row, with its line end.
template <typename TakeRow>
void for_each_row(Text text, const DelimitedSyntax& syntax, TakeRow take_row) {
    std::size_t begin = 0;
    for (SeparatorScanner scanner(text, syntax); scanner.next_batch();) {
        for_each_set_bit(std::span(scanner.row_ends()).first(scanner.blocks()), [&](std::size_t position) {
            const std::size_t end = scanner.offset_of(0) + position + 1;
            take_row(Text(text.begin() + std::exchange(begin, end), text.begin() + end));
        });
    }
}

class LineSplitter final : public BufferingSplitter {
public:
    LineSplitter(DelimitedSyntax syntax, Schema expected)
        : syntax_(std::move(syntax)),
          expected_(std::move(expected)),
          header_rows_left_(static_cast<int>(syntax_.header)) {}

    void finish() override {
        if (!pending().empty() && !pending().ends_with('\n')) {
            append("\n");
        }
        BufferingSplitter::finish();
    }

private:
    void cut_whole_rows() override {
        if (!std::exchange(has_layout_, true) && !syntax_.is_postgres()) {
            take_layout();
        }
        std::size_t run = 0;  // The rows that are not yet in a segment.
        for_each_row(pending(), syntax_, [&](Text row) {
            if (has_stopped()) {
                return;
            }
            if (header_rows_left_ > 0) {
                take_header(row);
            } else if (syntax_.is_postgres() ? row == "\\.\n" || row == "\\.\r\n" : is_empty(row)) {
                give(std::exchange(run, 0));
                syntax_.is_postgres() ? stop() : drop(row.size());
            } else {
                run += row.size();
            }
        });
        give(run);
    }

    void take_layout() {
        const TableLayout layout = find_layout(pending(), syntax_, expected_);
        model().title_lines = count_line_feeds(pending().substr(0, layout.offset));
        drop(layout.offset);
        model().delimiter = syntax_.delimiter = layout.delimiter;
        header_rows_left_ = static_cast<int>(layout.header);
        for (std::size_t i = 0; expected_.empty() && layout.header == Header::none && i < layout.width; ++i) {
            model().header += name_by_position(i) + (i + 1 < layout.width ? layout.delimiter : '\n');
        }
        // In a table of one column an empty line is a row. So are bare delimiters, unless a spreadsheet wrote them.
        const bool is_file = syntax_.origin != FormatOptions::Origin::statement;
        if (layout.width > 1 || (is_file && syntax_.is_csv)) {
            for (const char byte : Text(" \t\r\n")) {
                is_filler_[byte] = true;
            }
            is_filler_[static_cast<unsigned char>(layout.delimiter)] = is_file && layout.header != Header::none;
        }
    }

    bool is_empty(Text row) const {
        return std::ranges::all_of(row, [this](unsigned char byte) { return is_filler_[byte]; });
    }

    void take_header(Text row) {
        // Where carriage returns alone end the lines, the whole input would pass for the header.
        if (syntax_.is_postgres() && row.size() > 2 && row.find('\r') < row.size() - 2) {
            throw Error(SqlState::bad_copy_file_format, "line 1: carriage return found in the header")
                .with_hint("End each line with LF or CRLF.");
        }
        --header_rows_left_;
        model().header += syntax_.is_postgres() ? "" : row;
        drop(row.size());
    }

    DelimitedSyntax syntax_;
    Schema expected_;
    int header_rows_left_;
    bool has_layout_ = false;
    std::array<bool, 256> is_filler_{};  // What an empty row is made of.
};

}  // namespace

std::unique_ptr<Splitter> make_line_splitter(DelimitedSyntax syntax, Schema expected) {
    return std::make_unique<LineSplitter>(std::move(syntax), std::move(expected));
}

std::vector<std::size_t> line_starts(Text text, const DelimitedSyntax& syntax) {
    std::vector<std::size_t> starts = {0};
    for_each_row(text, syntax, [&](Text row) {
        if (row.end() != text.end()) {
            starts.push_back(row.end() - text.begin());
        }
    });
    return starts;
}

}  // namespace howdah
