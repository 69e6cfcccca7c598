#include "formats/text_encoding.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "core/escaping.h"
#include "core/text.h"

namespace howdah {
namespace {

using Text = std::string_view;

constexpr Text utf8_mark = "\xEF\xBB\xBF";
constexpr std::size_t sample_bytes = 64 << 10;

class Transcoder {
public:
    Transcoder(ByteSource source, std::string encoding)
        : source_(std::move(source)), encoding_(std::move(encoding)), state_(::iconv_open("UTF-8", encoding_.c_str())) {
        if (reinterpret_cast<std::intptr_t>(state_) == -1) {
            throw Error(SqlState::invalid_parameter_value, "unknown encoding {}", quote_for_message(encoding_))
                .with_hint("Among the encodings are windows-1252, ISO-8859-2, UTF-16LE, Shift_JIS and GB18030.");
        }
    }
    Transcoder(const Transcoder&) = delete;
    Transcoder& operator=(const Transcoder&) = delete;
    ~Transcoder() { ::iconv_close(state_); }

    std::optional<Text> next() {
        const std::optional<Text> bytes = source_();
        if (!bytes) {
            require_valid(unread_.empty());
            return std::nullopt;
        }
        unread_ += *bytes;
        converted_.resize(4 * unread_.size());
        char* in = unread_.data();
        char* out = converted_.data();
        std::size_t left = unread_.size();
        std::size_t room = converted_.size();
        // EINVAL is a character that goes on in the next piece.
        require_valid(::iconv(state_, &in, &left, &out, &room) != SIZE_MAX || errno == EINVAL);
        unread_.erase(0, unread_.size() - left);
        return Text(converted_.data(), out);
    }

private:
    void require_valid(bool is_valid) const {
        if (!is_valid) {
            throw Error(SqlState::character_not_in_repertoire, "the text is not in the encoding {}", encoding_)
                .with_hint("Set input_format_encoding to the encoding that it is in.");
        }
    }

    ByteSource source_;
    std::string encoding_;
    iconv_t state_;
    std::string unread_;
    std::string converted_;
};

/// Takes about `sample_bytes` from the stream.
std::string take_head(const ByteSource& stream, bool& has_ended) {
    std::string head;
    while (!has_ended && head.size() < sample_bytes) {
        const std::optional<Text> bytes = stream();
        has_ended = !bytes;
        head += bytes.value_or("");
    }
    return head;
}

/// Lets `choose` change the start of a stream, and put a filter over all of it.
ByteSource after_a_look(ByteSource stream,
                        const std::function<ByteSource(std::string& head, ByteSource whole)>& choose) {
    bool has_ended = false;
    const auto head = std::make_shared<std::string>(take_head(stream, has_ended));
    return choose(*head, [head, stream = std::move(stream), has_ended, is_first = true]() mutable {
        return std::exchange(is_first, false) ? std::optional<Text>(*head) : has_ended ? std::nullopt : stream();
    });
}

ByteSource returns_as_line_feeds(ByteSource stream) {
    return [stream = std::move(stream), piece = std::string()]() mutable -> std::optional<Text> {
        const std::optional<Text> bytes = stream();
        if (!bytes) {
            return std::nullopt;
        }
        std::ranges::replace(piece.assign(*bytes), '\r', '\n');
        return piece;
    };
}

/// Whether carriage returns end the lines. Line feeds between quotes are part of a value, and tell nothing.
bool has_only_returns(Text sample) {
    bool is_in_quotes = false;
    bool has_return = false;
    for (const char byte : sample) {
        is_in_quotes = is_in_quotes != (byte == '"');
        has_return = has_return || (byte == '\r' && !is_in_quotes);
        if (byte == '\n' && !is_in_quotes) {
            return false;
        }
    }
    return has_return && sample.find("\r\n") == Text::npos;
}

}  // namespace

ByteSource as_plain_text(ByteSource stream, std::string encoding) {
    stream = after_a_look(std::move(stream), [&](std::string& head, ByteSource whole) -> ByteSource {
        if (encoding.empty() && (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF"))) {
            encoding = head.starts_with(Text("\xFF\xFE\0\0", 4)) ? "UTF-32" : "UTF-16";
        }
        if (encoding.empty() || encoding == "binary") {
            return whole;
        }
        return [transcoder = std::make_shared<Transcoder>(std::move(whole), encoding)] { return transcoder->next(); };
    });
    return after_a_look(std::move(stream), [](std::string& head, ByteSource whole) {
        head.erase(0, head.starts_with(utf8_mark) ? utf8_mark.size() : 0);
        const bool is_old_mac = has_only_returns(Text(head).substr(0, sample_bytes - utf8_mark.size()));
        return is_old_mac ? returns_as_line_feeds(std::move(whole)) : std::move(whole);
    });
}

void require_utf8(Text text, std::uint64_t first_line) {
    if (is_valid_utf8(text)) {
        return;
    }
    for (std::uint64_t number = first_line;; ++number) {
        const Text line = text.substr(0, text.find('\n'));
        if (!is_valid_utf8(line)) {
            throw Error(SqlState::character_not_in_repertoire, "line {}: the encoding is not UTF-8: {}", number,
                        quote_for_message(line))
                .with_hint(
                    "Set input_format_encoding to the file's encoding, such as 'windows-1252', or to 'binary' to keep "
                    "the bytes.");
        }
        text.remove_prefix(line.size() + 1);
    }
}

}  // namespace howdah
