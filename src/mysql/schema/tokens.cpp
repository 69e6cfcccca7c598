#include "mysql/schema/tokens.h"

#include <charconv>
#include <ranges>

#include "core/ascii.h"

namespace howdah::mysql {
namespace {

bool is_word_byte(char byte) {
    return is_ascii_letter(byte) || is_ascii_digit(byte) || byte == '_' || byte == '$' || (byte & 0x80) != 0;
}

/// The big-endian bytes of digits that each hold so many bits.
std::string bytes_of_digits(std::string_view digits, std::size_t bits) {
    std::string bytes((digits.size() * bits + 7) / 8, '\0');
    for (std::size_t done = 0; done < digits.size(); ++done) {
        char& byte = bytes[bytes.size() - 1 - done * bits / 8];
        byte = static_cast<char>(byte | (hex_digit_value(digits[digits.size() - 1 - done]) & 15) << done * bits % 8);
    }
    return bytes;
}

/// The bits in a digit of a literal with this letter, or 0.
std::size_t bits_after(char letter) {
    return letter == 'x' ? 4 : letter == 'b' ? 1 : 0;
}

std::string unescaped(char letter) {
    constexpr std::string_view letters = "0bnrtZ";
    constexpr std::string_view meanings("\0\b\n\r\t\x1a", 6);
    if (letter == '%' || letter == '_') {
        return {'\\', letter};
    }
    const std::size_t known = letters.find(letter);
    return {known == std::string_view::npos ? letter : meanings[known]};
}

class Lexer {
public:
    Lexer(std::string_view sql, SqlMode mode) : rest_(sql), mode_(mode) {}

    Token next(bool follows_name) {
        skip_blanks();
        if (rest_.empty() || rest_[0] == ';') {
            return {};
        }
        const char first = rest_[0];
        if (first == '`' || (first == '"' && mode_.ansi_quotes)) {
            return {Token::Kind::quoted_name, quoted(false)};
        }
        if (first == '\'' || first == '"') {
            return {Token::Kind::string, quoted(mode_.backslash_escapes)};
        }
        if (const std::size_t bits = bits_after(ascii_lower(first)); bits > 0 && byte_at(1) == '\'') {
            take(1);
            return {Token::Kind::bytes, bytes_of_digits(quoted(false), bits)};
        }
        if (const std::size_t length = number_length(); length > 0 && !(first == '.' && follows_name)) {
            return {Token::Kind::number, take(length)};
        }
        return is_word_byte(first) ? word() : Token{Token::Kind::symbol, take(1)};
    }

private:
    char byte_at(std::size_t offset) const { return offset < rest_.size() ? rest_[offset] : '\0'; }

    std::size_t end_of(bool (*belongs)(char), std::size_t offset) const {
        while (belongs(byte_at(offset))) {
            ++offset;
        }
        return offset;
    }

    std::string take(std::size_t count) {
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(taken.size());
        return std::string(taken);
    }

    void skip_past(std::string_view end) { take(std::min(rest_.find(end, 1), rest_.size()) + end.size()); }

    void skip_blanks() {
        while (!rest_.empty()) {
            if (is_ascii_space(rest_[0])) {
                take(1);
            } else if (rest_[0] == '#' || (rest_.starts_with("--") && static_cast<std::uint8_t>(byte_at(2)) <= ' ')) {
                skip_past("\n");
            } else if (rest_.starts_with("/*!") || rest_.starts_with("/*M!")) {
                take(end_of(is_ascii_digit, rest_.find('!') + 1));
                is_in_versioned_comment_ = true;
            } else if (rest_.starts_with("/*")) {
                take(1);
                skip_past("*/");
            } else if (rest_.starts_with("*/") && std::exchange(is_in_versioned_comment_, false)) {
                take(2);
            } else {
                return;
            }
        }
    }

    std::string quoted(bool has_escapes) {
        const char quote = rest_[0];
        std::string text;
        std::size_t offset = 1;
        while (offset < rest_.size() && (rest_[offset] != quote || byte_at(offset + 1) == quote)) {
            const bool is_escape = has_escapes && rest_[offset] == '\\';
            text += is_escape ? unescaped(byte_at(offset + 1)) : std::string(1, rest_[offset]);
            offset += is_escape || rest_[offset] == quote ? 2 : 1;
        }
        take(offset + 1);
        return text;
    }

    /// 0 unless a number comes next. A name may start with digits.
    std::size_t number_length() const {
        std::size_t end = end_of(is_ascii_digit, 0);
        if (byte_at(end) == '.' && (end > 0 || is_ascii_digit(byte_at(1)))) {
            end = end_of(is_ascii_digit, end + 1);
        }
        const std::size_t exponent = end + (byte_at(end + 1) == '-' || byte_at(end + 1) == '+' ? 2 : 1);
        if (end > 0 && ascii_lower(byte_at(end)) == 'e' && is_ascii_digit(byte_at(exponent))) {
            end = end_of(is_ascii_digit, exponent);
        }
        return is_word_byte(byte_at(end)) ? 0 : end;
    }

    Token word() {
        std::string text = take(end_of(is_word_byte, 0));
        const std::size_t bits = text.size() > 2 && text[0] == '0' ? bits_after(text[1]) : 0;
        const auto is_digit = [&](char digit) { return hex_digit_value(digit) >> bits == 0; };
        if (bits > 0 && std::all_of(text.begin() + 2, text.end(), is_digit)) {
            return {Token::Kind::bytes, bytes_of_digits(std::string_view(text).substr(2), bits)};
        }
        return {Token::Kind::word, std::move(text)};
    }

    std::string_view rest_;
    SqlMode mode_;
    bool is_in_versioned_comment_ = false;
};

}  // namespace

bool Token::is(std::string_view spelling) const {
    return (kind == Kind::word || kind == Kind::symbol) && equal_ignoring_case(text, spelling);
}

Tokens::Tokens(std::string_view sql, SqlMode mode) : mode_(mode) {
    Lexer lexer(sql, mode);
    do {
        const bool follows_name = !tokens_.empty() && tokens_.back().is_name() && !tokens_.back().is("DEFAULT");
        tokens_.push_back(lexer.next(follows_name));
    } while (tokens_.back().kind != Token::Kind::end);
}

const Token& Tokens::peek(std::size_t ahead) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Tokens::take() {
    const Token& token = peek();
    ++next_;
    return token;
}

/// The count of the words if they come next, or else 0.
std::size_t Tokens::matched(std::string_view words) const {
    std::size_t count = 0;
    for (const auto word : std::views::split(words, ' ')) {
        if (!peek(count).is({word.begin(), word.end()})) {
            return 0;
        }
        ++count;
    }
    return count;
}

bool Tokens::at_any(std::initializer_list<std::string_view> choices) const {
    return std::ranges::any_of(choices, [&](std::string_view words) { return at(words); });
}

bool Tokens::accept(std::string_view words) {
    const std::size_t count = matched(words);
    next_ += count;
    return count > 0;
}

bool Tokens::accept_any(std::initializer_list<std::string_view> choices) {
    return std::ranges::any_of(choices, [&](std::string_view words) { return accept(words); });
}

void Tokens::expect(std::string_view words) {
    if (!accept(words)) {
        throw unexpected();
    }
}

std::string Tokens::name() {
    if (!peek().is_name() && peek().kind != Token::Kind::string) {
        throw unexpected();
    }
    return take().text;
}

std::uint64_t Tokens::number() {
    const std::string& digits = peek().text;
    std::uint64_t value = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) {
        throw unexpected();
    }
    take();
    return value;
}

void Tokens::skip() {
    int depth = 0;
    do {
        depth += at("(") ? 1 : at(")") ? -1 : 0;
        take();
    } while (depth > 0 && !at_end());
}

void Tokens::skip_item() {
    while (!at_end_of_item()) {
        skip();
    }
}

Fault Tokens::unexpected() const {
    return Fault("a statement that defines it is not understood at {}", at_end() ? "its end" : '"' + peek().text + '"');
}

}  // namespace howdah::mysql
