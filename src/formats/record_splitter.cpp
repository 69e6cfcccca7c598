#include "formats/record_input.h"

namespace howdah {
namespace {

constexpr std::size_t segment_bytes = 1 << 20;
constexpr std::size_t longest_row = 1 << 30;

class RecordSplitter final : public Splitter {
public:
    explicit RecordSplitter(RecordSyntax syntax) : syntax_(syntax), header_rows_left_(static_cast<int>(syntax.header)) {
        for (const char byte : syntax.is_json() ? std::string_view("\"\\[]{}") : "'\\()") {
            is_special_[byte] = true;
        }
    }

    void append(std::string_view bytes) override {
        for (std::size_t begin = 0; begin < bytes.size(); begin += segment_bytes / 4) {
            const std::string_view piece = bytes.substr(begin, segment_bytes / 4);
            pending_.resize(pending_.size() + piece.size());
            piece.copy(&*(pending_.end() - piece.size()), piece.size());
            scan();
            if (rows_end_ > 0 && pending_.size() >= segment_bytes) {
                add_segment(take(rows_end_));
            } else if (pending_.size() > longest_row) {
                throw Error(SqlState::program_limit_exceeded, "line {}: the row is longer than 1 GiB", line_)
                    .with_hint("Look for a quote or a bracket that is not closed.");
            }
        }
    }

    /// What is left after the last whole row may be malformed, and the parser will say how.
    void finish() override {
        if (!pending_.empty()) {
            add_segment(take(pending_.size()));
        }
    }

private:
    void scan() {
        while (scanned_ < pending_.size()) {
            scanned_ = std::find_if(pending_.begin() + scanned_, pending_.end(),
                                    [this](unsigned char byte) { return is_special_[byte]; }) -
                       pending_.begin();
            if (scanned_ < pending_.size()) {
                meet(pending_[scanned_++]);
            }
        }
    }

    void meet(char byte) {
        if (byte == syntax_.quote()) {
            is_in_string_ = !is_in_string_;
        } else if (is_in_string_ || byte == '\\') {
            scanned_ += byte == '\\' ? 1 : 0;
        } else if (byte == '{' || byte == '[' || byte == '(') {
            depth_ += depth_ > 0 || byte == syntax_.opener ? 1 : 0;  // An array around all objects does not count.
        } else if (depth_ > 0) {
            --depth_;
            if (depth_ == 0) {
                end_row();
            }
        }
    }

    void end_row() {
        rows_end_ = scanned_;
        if (header_rows_left_ > 0) {
            --header_rows_left_;
            const Segment row = take(rows_end_);
            header_ = header_.empty() ? std::string(row.bytes.as<char>(), row.size) : header_;
        }
    }

    Segment take(std::size_t size) {
        CountedVector<char> rest(pending_.begin() + size, pending_.end());
        rest.reserve(rest.empty() ? 0 : segment_bytes + segment_bytes / 4);
        const std::uint64_t first_line =
            std::exchange(line_, line_ + std::count(pending_.begin(), pending_.begin() + size, '\n'));
        scanned_ -= size;
        rows_end_ = 0;
        return {.bytes = Buffer::adopt(std::exchange(pending_, std::move(rest))),
                .size = size,
                .first_line = first_line,
                .header = header_};
    }

    RecordSyntax syntax_;
    std::array<bool, 256> is_special_ = {};
    CountedVector<char> pending_;
    std::size_t scanned_ = 0;  // One past the end, if that is a backslash.
    std::size_t rows_end_ = 0;
    std::size_t depth_ = 0;
    bool is_in_string_ = false;
    int header_rows_left_;
    std::string header_;
    std::uint64_t line_ = 1;
};

}  // namespace

std::unique_ptr<Splitter> make_record_splitter(RecordSyntax syntax) {
    return std::make_unique<RecordSplitter>(syntax);
}

}  // namespace howdah
