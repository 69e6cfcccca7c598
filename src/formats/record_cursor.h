#pragma once
#include <optional>
#include <string_view>
#include <unordered_map>

#include "core/ascii.h"
#include "formats/byte_search.h"
#include "formats/record_input.h"

namespace howdah {

/// The value of what stands between a JSON string's quotes, kept in `arena`. Nothing if an escape is malformed.
/// Requires: padding follows.
std::optional<std::string_view> unescape_json(std::string_view content, Arena& arena);

/// Reads the tokens of JSON, or of SQL's literals, from one segment. Its errors name the line.
class RecordCursor {
public:
    RecordCursor(const Segment& segment, RecordSyntax syntax);

    bool is_json() const { return syntax_.is_json(); }
    const char* position() const { return next_; }

    /// The next byte that is not white space, or 0 at the end.
    char peek() {
        if (next_ != end_ && *next_ > ' ') [[likely]] {
            return *next_;
        }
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
    void expect(char byte) {
        if (!take(byte)) [[unlikely]] {
            fail_for_want_of(byte);
        }
    }
    /// Takes the first `size` bytes of `text`, if they are next. Requires: `size` is below 32.
    bool take_exactly(Bytes32 text, std::size_t size) {
        const std::uint32_t differences = mark_32_bytes(next_, [&](Bytes32 bytes) { return bytes != text; });
        const bool is_there = (differences & ((1U << size) - 1)) == 0 && next_ + size <= end_;
        next_ += is_there ? size : 0;
        return is_there;
    }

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
    bool take_null() { return ascii_lower(peek()) == 'n' && take_word_null(); }
    /// The next value: a string's content, and anything else as it is written.
    [[gnu::always_inline]] std::string_view read_text() {
        // Most values are a short string without escapes, or a short number, which one look can tell.
        const char first = peek();
        if (first == '"' && is_json()) {
            const char* stop = find_byte(next_ + 1, end_, [](Bytes32 b) { return b == '"' || b == '\\'; });
            if (stop != end_ && *stop == '"') {
                return {std::exchange(next_, stop + 1) + 1, stop};
            }
        } else if (is_ascii_digit(first) || first == '-') {
            const char* stop = find_byte(next_, end_, [](Bytes32 b) { return b < '-' || b > '9'; });
            if (stop != end_ && (*stop == ',' || *stop == '}')) {
                return {std::exchange(next_, stop), stop};
            }
        }
        return read_any_text();
    }

    /// Passes over the next value, which is quicker than reading it.
    void skip_value() { peek() == syntax_.quote() ? void(skip_string()) : void(read_text()); }

    /// Makes `strings` hold what `read_text` gave.
    void keep_texts_alive(Vector& strings) const;
    std::uint64_t line_of(const char* place) const;
    [[noreturn]] void fail(std::string_view problem) const;

private:
    [[noreturn]] void fail_for_want_of(char byte) const;
    bool take_word_null();
    std::string_view read_any_text();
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

/// Numbers the keys of objects. It expects each to follow the key that it followed last time, and tries that first.
class FieldKeys {
public:
    static constexpr std::size_t none = SIZE_MAX;
    /// The keys after so many all get this number.
    static constexpr std::size_t most = 10'000;

    /// The number of a key, which may be new.
    std::size_t add(std::string_view name);
    /// Reads a key and its colon. `previous` is the key before it in this object, or `none`.
    std::size_t read(RecordCursor& cursor, std::size_t previous) {
        const std::size_t likely = previous < keys_.size() ? keys_[previous].successor : first_;
        cursor.peek();
        if (likely < keys_.size() && keys_[likely].written_size > 0 &&
            cursor.take_exactly(load_32_bytes(keys_[likely].written.data()), keys_[likely].written_size)) [[likely]] {
            return likely;
        }
        return read_any(cursor, previous);
    }
    const std::string& name(std::size_t key) const { return keys_[key].name; }

private:
    struct Key {
        std::string name;
        std::array<char, sizeof(Bytes32)> written{};  // With its quotes and its colon, if it is short and plain.
        std::size_t written_size = 0;
        std::size_t successor = none;
    };

    std::size_t read_any(RecordCursor& cursor, std::size_t previous);

    std::vector<Key> keys_;
    std::unordered_map<std::string, std::size_t> numbers_;
    std::size_t first_ = none;
};

}  // namespace howdah
