#include "core/error.h"
#include "formats/buffering_splitter.h"
#include "formats/byte_search.h"
#include "formats/record_cursor.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// Follows the brackets of a text that starts between rows.
class RowEnds {
public:
    RowEnds(Text text, RecordSyntax syntax) : text_(text), syntax_(syntax), next_(text.begin()) {}

    /// Where the next row ends. Nothing if no whole row is left, or at the end of a document's data.
    std::optional<std::size_t> next() {
        std::size_t depth = 0;
        while (const std::optional<char> bracket = next_bracket()) {
            if (*bracket == '{' || *bracket == '[' || *bracket == '(') {
                depth +=
                    depth > 0 || *bracket == syntax_.opener ? 1 : 0;  // An array around all objects does not count.
            } else if (depth == 1) {
                return next_ - text_.begin();
            } else if (depth > 1) {
                --depth;
            } else if (syntax_.is_document) {
                is_data_over_ = true;
                break;
            }
        }
        return std::nullopt;
    }

    bool is_data_over() const { return is_data_over_; }

private:
    std::optional<char> next_bracket() {
        const unsigned char quote = syntax_.quote();
        for (bool is_in_string = false; next_ < text_.end();) {
            const char* found =
                is_in_string ? find_byte(next_, text_.end(), [&](Bytes32 b) { return b == quote || b == '\\'; })
                : syntax_.is_json()
                    ? find_byte(next_, text_.end(),
                                [](Bytes32 b) { return b == '"' || b == '{' || b == '}' || b == '[' || b == ']'; })
                    : find_byte(next_, text_.end(), [](Bytes32 b) { return b == '\'' || b == '(' || b == ')'; });
            if (found == text_.end()) {
                break;
            }
            next_ = found + (*found == '\\' ? 2 : 1);
            if (*found == syntax_.quote()) {
                is_in_string = !is_in_string;
            } else if (!is_in_string) {
                return *found;
            }
        }
        return std::nullopt;
    }

    Text text_;
    RecordSyntax syntax_;
    const char* next_;
    bool is_data_over_ = false;
};

/// Whether a line of JSON starts a row, which needs no scan: inside a row, a comma would follow the closing bracket.
bool follows_a_row(Text text, std::size_t line, RecordSyntax syntax) {
    const Text before = trim_spaces(text.substr(0, line));
    return syntax.is_json() && line < text.size() && text[line] == syntax.opener &&
           before.ends_with(syntax.opener == '{' ? '}' : ']');
}

class RecordSplitter final : public BufferingSplitter {
public:
    explicit RecordSplitter(RecordSyntax syntax)
        : syntax_(syntax), header_rows_left_(static_cast<int>(syntax.header)) {}

private:
    void cut_whole_rows() override {
        if (is_data_over_) {
            drop_document_end();
            return;
        }
        if (!std::exchange(has_begun_, true) && syntax_.is_document) {
            syntax_.is_document = open_document();
        }
        for (; header_rows_left_ > 0; --header_rows_left_) {
            const std::optional<std::size_t> end = RowEnds(pending(), syntax_).next();
            if (!end) {
                return;
            }
            model().header += pending().substr(0, *end);
            drop(*end);
        }
        if (const std::size_t line = pending().rfind('\n') + 1; follows_a_row(pending(), line, syntax_)) {
            give(line);
            return;
        }
        RowEnds ends(pending(), syntax_);
        std::size_t last = 0;
        while (const std::optional<std::size_t> end = ends.next()) {
            last = *end;
        }
        give(last);
        if (ends.is_data_over()) {
            is_data_over_ = true;
            drop_document_end();
        }
    }

    /// Drops what follows the rows, such as `], "rows": 2}`. The rows of a second document would be lost with it.
    void drop_document_end() {
        for (const char byte : pending()) {
            if (is_in_string_) {
                is_in_string_ = is_escaped_ || byte != '"';
                is_escaped_ = !is_escaped_ && byte == '\\';
            } else if (byte == '{' && open_objects_ == 0) {
                throw Error(SqlState::bad_copy_file_format, "a second JSON document follows the first")
                    .with_hint("Name the format JSONEachRow to read each of them as a row.");
            } else {
                is_in_string_ = byte == '"';
                open_objects_ += byte == '{' ? 1 : byte == '}' ? -1 : 0;
            }
        }
        drop(pending().size());
    }

    /// Drops all before the first row of `{"meta": [...], "data": [`. False if the text does not start so.
    bool open_document() {
        const Segment start = {.bytes = Buffer({}, pending().data()), .size = pending().size()};
        RecordCursor cursor(start, syntax_);
        if (!cursor.take('{') || cursor.peek() != '"') {
            return false;
        }
        Text key = cursor.read_text();
        Text meta;
        if (key == "meta" && cursor.take(':') && cursor.peek() == '[') {
            meta = cursor.read_text();
            key = cursor.take(',') ? cursor.read_text() : "";
        }
        if (key != "data" || !cursor.take(':') || !cursor.take('[') ||
            (cursor.peek() != syntax_.opener && cursor.peek() != ']')) {
            return false;
        }
        model().header = meta;
        drop(cursor.position() - pending().begin());
        return true;
    }

    RecordSyntax syntax_;
    int header_rows_left_;
    bool has_begun_ = false;
    // Where the splitter is in the end of a document.
    bool is_data_over_ = false;
    bool is_in_string_ = false;
    bool is_escaped_ = false;
    std::int64_t open_objects_ = 1;
};

}  // namespace

std::unique_ptr<Splitter> make_record_splitter(RecordSyntax syntax) {
    return std::make_unique<RecordSplitter>(syntax);
}

std::vector<std::size_t> record_starts(Text text, RecordSyntax syntax) {
    std::vector<std::size_t> starts = {0};
    // Where each row has a line, a row whose brackets do not close spoils only that line.
    const Text first_line = trim_spaces(trim_spaces(text).substr(0, trim_spaces(text).find('\n')));
    if (syntax.is_json() && first_line.size() > 2 && first_line.size() < trim_spaces(text).size()) {
        for (std::size_t line = text.find('\n') + 1; line > 0 && line < text.size(); line = text.find('\n', line) + 1) {
            if (!is_ascii_space(text[line]) && text[line] != '}' && text[line] != ']') {
                starts.push_back(line);
            }
        }
    }
    if (starts.size() == 1) {
        RowEnds ends(text, syntax);
        while (const std::optional<std::size_t> end = ends.next()) {
            starts.push_back(*end);
        }
    }
    return starts;
}

}  // namespace howdah
