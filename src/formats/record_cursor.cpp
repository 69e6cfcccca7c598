#include "formats/record_cursor.h"

#include <utf8proc.h>

#include <charconv>

#include "core/escaping.h"

namespace howdah {
namespace {

using Text = std::string_view;

bool ends_word(char byte) {
    return byte == ',' || byte == ']' || byte == '}' || byte == ')' || byte == ':' || byte == '(' ||
           is_ascii_space(byte);
}

/// Drops a `\uXXXX` from `rest`.
std::optional<std::int32_t> take_code_unit(Text& rest) {
    std::uint16_t unit = 0;
    if (rest.size() < 6 || !rest.starts_with("\\u") ||
        std::from_chars(&rest[2], rest.data() + 6, unit, 16).ptr != rest.data() + 6) {
        return std::nullopt;
    }
    rest.remove_prefix(6);
    return unit;
}

/// Drops a `\uXXXX`, or a pair of them, from `rest`.
std::optional<std::int32_t> take_code_point(Text& rest) {
    const std::optional<std::int32_t> high = take_code_unit(rest);
    if (!high || *high >> 10 != 0xD800 >> 10) {
        return high;
    }
    const std::optional<std::int32_t> low = take_code_unit(rest);
    return low && *low >> 10 == 0xDC00 >> 10 ? std::optional(0x10000 + ((*high & 0x3FF) << 10 | (*low & 0x3FF)))
                                             : std::nullopt;
}

/// The byte that a letter stands for after a backslash, or 0.
constexpr auto json_escapes = [] {
    std::array<char, 256> bytes{};
    for (std::size_t i = 0; i < 8; ++i) {
        bytes["\"\\/bfnrt"[i]] = "\"\\/\b\f\n\r\t"[i];
    }
    return bytes;
}();

/// Returns the end of what it wrote, which is no longer than `rest`; or null on a malformed escape.
/// Requires: padding follows both.
char* write_unescaped(char* out, Text rest) {
    while (!rest.empty()) {
        const std::uint32_t backslashes = mark_32_bytes(rest.begin(), [](Bytes32 bytes) { return bytes == '\\'; });
        const std::size_t plain = std::min<std::size_t>(std::countr_zero(backslashes), rest.size());
        std::memcpy(out, rest.begin(), sizeof(Bytes32));
        out += plain;
        rest.remove_prefix(plain);
        if (!rest.starts_with('\\')) {
            continue;
        }
        if (const char byte = json_escapes[static_cast<unsigned char>(rest[1])]; byte != 0) {
            *out++ = byte;
            rest.remove_prefix(2);
        } else if (const std::optional<std::int32_t> point = take_code_point(rest)) {
            out += utf8proc_encode_char(*point, reinterpret_cast<std::uint8_t*>(out));
        } else {
            return nullptr;
        }
    }
    return out;
}

void unescape_sql(std::string& out, Text text) {
    std::size_t begin = 0;
    for (std::size_t i = 0; i < text.size(); i += text[i] == '\\' || text[i] == '\'' ? 2 : 1) {
        if (text[i] == '\'') {  // The first of two.
            append_without_backslashes(out, text.substr(begin, i - begin));
            begin = i + 1;
        }
    }
    append_without_backslashes(out, text.substr(begin));
}

}  // namespace

std::optional<Text> unescape_json(Text content, Arena& arena) {
    char* start = arena.allocate(content.size());
    const char* end = write_unescaped(start, content);
    return end != nullptr ? std::optional(Text(start, end)) : std::nullopt;
}

RecordCursor::RecordCursor(const Segment& segment, RecordSyntax syntax)
    : segment_(segment), syntax_(syntax), next_(segment.bytes.as<const char>()), end_(next_ + segment.size) {}

void RecordCursor::fail_for_want_of(char byte) const {
    fail(fmt::format("expected \"{}\"", byte));
}

bool RecordCursor::find_row() {
    while (take(',') || take(';') || (syntax_.opener == '{' && (take('[') || take(']')))) {
    }
    return next_ != end_;
}

bool RecordCursor::take_word_null() {
    const bool is_null = end_ - next_ > 4 && equal_ignoring_case({next_, 4}, "null") && ends_word(next_[4]);
    next_ += is_null ? 4 : 0;
    return is_null;
}

Text RecordCursor::read_any_text() {
    const char first = peek();
    const char* begin = next_;
    if (first == syntax_.quote()) {
        return read_string();
    }
    if (first == '[' || first == '{' || first == '(') {
        skip_brackets();
    } else {
        next_ = std::find_if(next_, end_, ends_word);
    }
    if (next_ == begin) {
        fail("expected a value");
    }
    return {begin, next_};
}

bool RecordCursor::skip_string() {
    const unsigned char quote = *next_++;
    for (bool has_escape = false;; has_escape = true) {
        next_ = find_byte(next_, end_, [quote](Bytes32 bytes) { return bytes == quote || bytes == '\\'; });
        if (next_ == end_ || (*next_ == '\\' && next_ + 1 == end_)) {
            fail("a string is not closed");
        }
        const char found = *next_++;
        if (found == quote && (is_json() || next_ == end_ || *next_ != quote)) {
            return has_escape;
        }
        ++next_;
    }
}

Text RecordCursor::read_string() {
    const char* begin = next_ + 1;
    const bool has_escape = skip_string();
    const Text content(begin, next_ - 1);
    if (!has_escape) {
        return content;
    }
    if (!is_json()) {
        scratch_.clear();
        unescape_sql(scratch_, content);
        return unescaped_->store(scratch_);
    }
    const std::optional<Text> value = unescape_json(content, *unescaped_);
    if (!value) {
        fail("a string has a malformed escape");
    }
    return *value;
}

void RecordCursor::skip_brackets() {
    std::size_t depth = 0;
    do {
        if (next_ == end_) {
            fail("a bracket is not closed");
        }
        const char byte = *next_;
        byte == syntax_.quote() ? void(skip_string()) : void(++next_);
        depth += byte == '[' || byte == '{' || byte == '(' ? 1 : byte == ']' || byte == '}' || byte == ')' ? -1 : 0;
    } while (depth > 0);
}

void RecordCursor::keep_texts_alive(Vector& strings) const {
    strings.keep_alive(segment_.bytes.owner());
    strings.keep_alive(unescaped_);
}

std::uint64_t RecordCursor::line_of(const char* place) const {
    return segment_.first_line + count_line_feeds({segment_.bytes.as<const char>(), place});
}

void RecordCursor::fail(Text problem) const {
    const Text rest(next_, end_);
    Error error(SqlState::bad_copy_file_format, "line {}: {} before {}", line_of(next_), problem,
                rest.empty() ? "the end" : quote_for_message(rest.substr(0, 20)));
    if (!is_json()) {
        error.with_hint("FORMAT Values takes only literals. For expressions, write INSERT ... VALUES.");
    } else if (rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#') || rest.starts_with("```")) {
        error.with_hint("JSON has no comments or code fences: remove the line.");
    } else if (rest.starts_with('}') || rest.starts_with(']')) {
        error.with_hint("JSON allows no comma after the last item.");
    }
    throw Error(error);
}

std::size_t FieldKeys::add(Text name) {
    if (const auto known = numbers_.find(std::string(name)); known != numbers_.end()) {
        return known->second;
    }
    if (keys_.size() == most) {
        return most;
    }
    Key& key = keys_.emplace_back(Key{std::string(name)});
    const std::string written = fmt::format("\"{}\":", name);
    if (written.size() < key.written.size() && name.find_first_of("\"\\") == Text::npos) {
        key.written_size = written.copy(key.written.data(), written.size());
    }
    return numbers_[key.name] = keys_.size() - 1;
}

std::size_t FieldKeys::read_any(RecordCursor& cursor, std::size_t previous) {
    const Text name = cursor.read_text();
    cursor.expect(':');
    const std::size_t likely = previous < keys_.size() ? keys_[previous].successor : first_;
    const std::size_t key = likely < keys_.size() && keys_[likely].name == name ? likely : add(name);
    (previous < keys_.size() ? keys_[previous].successor : first_) = key;
    return key;
}

}  // namespace howdah
