#pragma once
#include <optional>
#include <string_view>

#include "core/ascii.h"
#include "formats/record_input.h"

namespace howdah {

/// Reads the tokens of JSON, or of SQL's literals, from one segment. Its errors name the line.
class RecordCursor {
public:
    RecordCursor(const Segment& segment, RecordSyntax syntax);

    bool is_json() const { return syntax_.is_json(); }
    const char* position() const { return next_; }

    /// The next byte that is not white space, or 0 at the end.
    char peek() {
        while (next_ != end_ && is_ascii_space(*next_)) {
            ++next_;
        }
        return next_ != end_ ? *next_ : '\0';
    }
    bool take(char byte) {
        const bool is_there = peek() == byte;
        next_ += is_there ? 1 : 0;
        return is_there;
    }
    void expect(char byte);

    /// Moves to the opening bracket of the next row. False at the end.
    bool find_row();

    /// Reads `opener`, then calls `read_item(index)` for each item up to the closing bracket.
    template <typename ReadItem>
    void read_list(char opener, ReadItem read_item) {
        const char closer = opener == '(' ? ')' : opener == '[' ? ']' : '}';
        expect(opener);
        for (std::size_t index = 0; !take(closer); ++index) {
            if (index > 0) {
                expect(',');
            }
            read_item(index);
        }
    }

    /// Takes a NULL, if one is next.
    bool take_null();
    /// The next value: a string's content, and anything else as it is written.
    std::string_view read_text();

    /// Makes `strings` hold what `read_text` gave.
    void keep_texts_alive(Vector& strings) const;
    std::uint64_t line_of(const char* place) const;
    [[noreturn]] void fail(std::string_view problem) const;

private:
    std::string_view read_string();
    /// Returns whether the string has an escape.
    bool skip_string();
    void skip_brackets();

    const Segment& segment_;
    RecordSyntax syntax_;
    const char* next_;
    const char* end_;
    std::shared_ptr<Arena> unescaped_ = std::make_shared<Arena>();
    std::string scratch_;
};

}  // namespace howdah
