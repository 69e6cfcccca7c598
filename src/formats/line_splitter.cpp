#include "formats/line_splitter.h"

#include <algorithm>
#include <bit>

#include "core/error.h"
#include "core/set_bits.h"
#include "formats/plain_integers.h"
#include "formats/separator_scanner.h"

namespace howdah {
namespace {

constexpr std::size_t segment_bytes = (1 << 20) - 1024;  // With its header and padding, it fits one size class.
constexpr std::size_t longest_row = 1 << 30;

class LineSplitter final : public Splitter {
public:
    explicit LineSplitter(DelimitedSyntax syntax)
        : syntax_(std::move(syntax)), header_rows_left_(static_cast<int>(syntax_.header)) {}

    void append(std::string_view bytes) override {
        while (!bytes.empty() && !has_met_end_marker_) {
            if (size_ == capacity_) {
                make_room(bytes.size());
                continue;
            }
            const std::size_t copied = bytes.copy(buffer_.as<char>() + size_, capacity_ - size_);
            size_ += copied;
            bytes.remove_prefix(copied);
        }
    }

    void finish() override {
        if (size_ > 0 && !pending().ends_with('\n')) {
            append("\n");
        }
        // What is left after the last whole row is malformed, and the parser will say how.
        add_rows(cut_whole_rows(), size_);
        size_ = 0;
    }

private:
    std::string_view pending() const { return {buffer_.as<const char>(), size_}; }

    /// The buffer starts small, so that a small insert holds little memory, and grows for a row that fills it.
    void make_room(std::size_t incoming) {
        const bool is_full_size = capacity_ >= segment_bytes;
        const std::string_view rest = pending().substr(is_full_size ? cut_whole_rows() : 0);
        if (rest.size() >= longest_row) {
            throw Error(SqlState::program_limit_exceeded, "line {}: the row is longer than 1 GiB", line_)
                .with_hint("Look for a quote that is not closed.");
        }
        const std::size_t wanted = is_full_size ? segment_bytes : std::min(2 * (size_ + incoming), segment_bytes);
        capacity_ = is_full_size ? std::clamp(2 * rest.size(), wanted, longest_row) : wanted;
        Buffer larger = Buffer(leading_bytes + capacity_).from(leading_bytes);
        size_ = rest.copy(larger.as<char>(), rest.size());
        buffer_ = std::move(larger);
    }

    /// Makes a segment of the whole rows in the buffer, and returns where they end.
    std::size_t cut_whole_rows() {
        const std::string_view text = pending();
        SeparatorScanner scanner(text, syntax_);
        std::size_t begin = 0;
        std::size_t end = 0;
        const auto take_row = [&](std::string_view row) {
            if (header_rows_left_ > 0) {
                take_header(row);
                begin += row.size();
            } else if (syntax_.is_postgres() && (row == "\\.\n" || row == "\\.\r\n")) {
                has_met_end_marker_ = true;
            }
            end += has_met_end_marker_ ? 0 : row.size();
        };
        while (!has_met_end_marker_ && scanner.next_batch()) {
            for_each_set_bit(std::span(scanner.row_ends()).first(scanner.blocks()), [&](std::size_t position) {
                take_row(text.substr(end, scanner.offset_of(0) + position + 1 - end));
            });
        }
        const std::uint64_t next_line = line_ + scanner.line_feeds() - std::ranges::count(text.substr(end), '\n');
        line_ += std::ranges::count(text.substr(0, begin), '\n');
        add_rows(begin, end);
        line_ = next_line;
        return has_met_end_marker_ ? text.size() : end;
    }

    void take_header(std::string_view row) {
        // Where carriage returns alone end the lines, the whole input would pass for the header.
        if (row.size() > 2 && row.find('\r') < row.size() - 2) {
            throw Error(SqlState::bad_copy_file_format, "line 1: carriage return found in the header")
                .with_hint("End each line with LF or CRLF.");
        }
        --header_rows_left_;
        if (header_.empty() && !syntax_.is_postgres()) {
            header_ = row;
        }
    }

    void add_rows(std::size_t begin, std::size_t end) {
        if (begin < end) {
            add_segment({buffer_.from(begin), end - begin, line_, header_});
        }
    }

    DelimitedSyntax syntax_;
    int header_rows_left_;
    std::string header_;
    Buffer buffer_;  // Starts with a row.
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
    std::uint64_t line_ = 1;  // Of the buffer's first byte.
    bool has_met_end_marker_ = false;
};

}  // namespace

std::unique_ptr<Splitter> make_line_splitter(DelimitedSyntax syntax) {
    return std::make_unique<LineSplitter>(std::move(syntax));
}

}  // namespace howdah
