#include "sql/lexer.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "core/ascii.h"
#include "core/error.h"

namespace howdah {

namespace {

using namespace std::string_view_literals;

constexpr std::size_t npos = std::string_view::npos;

// Word processors curl quotes. Both kinds are three bytes long.
constexpr std::string_view opening_single = "‘";
constexpr std::string_view closing_single = "’";
constexpr std::string_view opening_double = "“";
constexpr std::string_view closing_double = "”";

constexpr std::string_view typeset_minus = "−";

// What text pasted from documents has between its words.
constexpr std::array wide_spaces = {"\u00A0"sv, "\u2002"sv, "\u2003"sv, "\u2009"sv, "\u200B"sv,
                                    "\u2028"sv, "\u202F"sv, "\u3000"sv, "\uFEFF"sv};

// Longest first.
constexpr std::array long_symbols = {"!~~*"sv, "->>"sv, "#>>"sv, "<<="sv, ">>="sv, "<=>"sv, "!~*"sv, "!~~"sv,
                                     "~~*"sv,  "!~"sv,  "~*"sv,  "~~"sv,  "@>"sv,  "<@"sv,  "&&"sv,  "<<"sv,
                                     ">>"sv,   "<="sv,  ">="sv,  "<>"sv,  "!="sv,  "=="sv,  "||"sv,  "::"sv,
                                     "->"sv,   "#>"sv,  "#-"sv,  "?|"sv,  "?&"sv};

bool is_ascii(char c) {
    return static_cast<unsigned char>(c) < 0x80;
}

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

char to_upper(char c) {
    return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

bool is_letter(char c) {
    return (to_upper(c) >= 'A' && to_upper(c) <= 'Z') || c == '_' || !is_ascii(c);
}

/// The byte at `index`, or zero past the end.
char byte_at(std::string_view text, std::size_t index) {
    return index < text.size() ? text[index] : '\0';
}

std::size_t space_length(std::string_view rest) {
    if (is_ascii(rest[0])) {
        return rest[0] == ' ' || (rest[0] >= '\t' && rest[0] <= '\r') ? 1 : 0;
    }
    const auto* space = std::ranges::find_if(wide_spaces, [&](auto wide) { return rest.starts_with(wide); });
    return space == wide_spaces.end() ? 0 : space->size();
}

/// Block comments nest, in both dialects.
std::size_t block_comment_length(std::string_view rest) {
    std::size_t depth = 0;
    for (std::size_t i = 0; i + 1 < rest.size(); ++i) {
        if (rest[i] == '/' && rest[i + 1] == '*') {
            ++depth;
            ++i;
        } else if (rest[i] == '*' && rest[i + 1] == '/') {
            if (--depth == 0) {
                return i + 2;
            }
            ++i;
        }
    }
    return npos;
}

/// Zero if no comment starts here, and `npos` if it never ends.
std::size_t comment_length(std::string_view rest) {
    const bool hash = rest[0] == '#' && (rest.size() == 1 || rest[1] == '!' || space_length(rest.substr(1)) > 0);
    if (hash || rest.starts_with("--") || rest.starts_with("//")) {
        return std::min(rest.find_first_of("\r\n"), rest.size());
    }
    return rest.starts_with("/*") ? block_comment_length(rest) : 0;
}

/// The ASCII bytes that a word may hold.
constexpr auto word_bytes = [] {
    std::array<bool, 256> table{};
    for (int byte = 0; byte < 0x80; ++byte) {
        table[byte] = is_ascii_letter(static_cast<char>(byte)) || is_ascii_digit(static_cast<char>(byte)) ||
                      byte == '_' || byte == '$';
    }
    return table;
}();

std::size_t ascii_word_length(std::string_view rest) {
    std::size_t length = 0;
    while (length < rest.size() && word_bytes[static_cast<unsigned char>(rest[length])]) {
        ++length;
    }
    return length;
}

std::size_t word_length(std::string_view rest) {
    std::size_t length = ascii_word_length(rest);
    for (; length < rest.size(); ++length) {
        const char c = rest[length];
        if (!is_letter(c) && !is_digit(c) && c != '$') {
            break;
        }
        const std::string_view here = rest.substr(length);
        if (!is_ascii(c) && (space_length(here) > 0 || here.starts_with(opening_single) ||
                             here.starts_with(opening_double) || here.starts_with(typeset_minus))) {
            break;
        }
    }
    return length;
}

std::size_t skip_digits(std::string_view text, std::size_t index) {
    while (is_digit(byte_at(text, index)) || (byte_at(text, index) == '_' && is_digit(byte_at(text, index + 1)))) {
        ++index;
    }
    return index;
}

/// `0x1F` or `0x1.8p-3`.
std::size_t hexadecimal_length(std::string_view rest) {
    std::size_t length = word_length(rest);
    if (byte_at(rest, length) == '.') {
        length += 1 + word_length(rest.substr(length + 1));
    }
    const char sign = byte_at(rest, length);
    const bool has_sign = to_upper(rest[length - 1]) == 'P' && (sign == '+' || sign == '-');
    return has_sign ? skip_digits(rest, length + 1) : length;
}

/// Letters that touch a number are part of its token: that reads `0x1F`, and lets the parser refuse `1.5x`.
std::size_t number_length(std::string_view rest) {
    if (rest[0] == '0' && to_upper(byte_at(rest, 1)) == 'X') {
        return hexadecimal_length(rest);
    }
    std::size_t length = skip_digits(rest, 0);
    if (byte_at(rest, length) == '.') {
        length = skip_digits(rest, length + 1);
    }
    const char sign = byte_at(rest, length + 1);
    if (to_upper(byte_at(rest, length)) == 'E' && (sign == '+' || sign == '-') && is_digit(byte_at(rest, length + 2))) {
        length += 2;
    }
    return length + word_length(rest.substr(length));
}

/// ClickHouse lets a name start with digits, as `2024_sales` does.
bool is_name_with_digits(std::string_view rest) {
    const std::string_view word = rest.substr(0, word_length(rest));
    const std::size_t digits = skip_digits(word, 0);
    if (digits == word.size() || (digits == 1 && word[0] == '0' && "XB"sv.find(to_upper(word[1])) != npos)) {
        return false;
    }
    return to_upper(word[digits]) != 'E' || skip_digits(word, digits + 1) < word.size();
}

/// How a string or name is enclosed.
struct Quoting {
    TokenKind kind;
    std::size_t opening_length;
    std::string_view closing;
    bool doubling = false;  ///< Two closing marks stand for one.
    bool escapes = false;   ///< A backslash starts an escape.
};

/// `$$` or `$tag$`.
std::optional<Quoting> dollar_quoting(std::string_view rest) {
    std::size_t end = 1;
    while (is_letter(byte_at(rest, end)) || (end > 1 && is_digit(byte_at(rest, end)))) {
        ++end;
    }
    if (byte_at(rest, end) != '$') {
        return std::nullopt;
    }
    return Quoting{TokenKind::string, end + 1, rest.substr(0, end + 1)};
}

std::optional<Quoting> quoting_of(std::string_view rest, ParserOptions options) {
    const bool escapes = !options.standard_conforming_strings;
    switch (to_upper(rest[0])) {
        case '\'': return Quoting{TokenKind::string, 1, "'", true, escapes};
        case '"': return Quoting{TokenKind::quoted_name, 1, "\"", true, escapes};
        case '`': return Quoting{TokenKind::quoted_name, 1, "`", true, true};
        case '$': return dollar_quoting(rest);
        default: break;
    }
    if (byte_at(rest, 1) == '\'' && "BEX"sv.find(to_upper(rest[0])) != npos) {
        return Quoting{TokenKind::string, 2, "'", true, true};
    }
    if (rest.starts_with(opening_single)) {
        return Quoting{TokenKind::string, opening_single.size(), closing_single};
    }
    if (rest.starts_with(opening_double)) {
        return Quoting{TokenKind::quoted_name, opening_double.size(), closing_double};
    }
    return std::nullopt;
}

std::size_t quoted_length(std::string_view rest, const Quoting& quoting) {
    if (!quoting.doubling) {
        const std::size_t end = rest.find(quoting.closing, quoting.opening_length);
        return end == npos ? npos : end + quoting.closing.size();
    }
    const char quote = quoting.closing[0];
    for (std::size_t i = quoting.opening_length; i < rest.size(); ++i) {
        if (rest[i] == quote && byte_at(rest, i + 1) != quote) {
            return i + 1;
        }
        if (rest[i] == quote || (rest[i] == '\\' && quoting.escapes)) {
            ++i;
        }
    }
    return npos;
}

/// In `pair.1.2` the dots pick elements, where in `.5` one starts a number.
bool follows_operand(std::string_view sql, std::size_t offset) {
    const char before = offset > 0 ? sql[offset - 1] : ' ';
    return is_digit(before) || (is_letter(before) && is_ascii(before)) || ")]`'\""sv.find(before) != npos;
}

/// Reads `minimum` to `maximum` digits off the front of `rest`, or leaves it alone.
std::optional<std::uint32_t> take_digits(std::string_view& rest, int base, std::size_t minimum, std::size_t maximum) {
    const std::string_view digits = rest.substr(0, maximum);
    std::uint32_t value = 0;
    const auto length =
        static_cast<std::size_t>(std::from_chars(digits.begin(), digits.end(), value, base).ptr - digits.begin());
    if (length < minimum) {
        return std::nullopt;
    }
    rest.remove_prefix(length);
    return value;
}

/// `\uXXXX` or `\UXXXXXXXX`, with `rest` at its letter.
void take_unicode_escape(std::string_view& rest, std::string& out) {
    const auto take_code = [&] {
        const std::size_t digits = rest[0] == 'u' ? 4 : 8;
        rest.remove_prefix(1);
        return take_digits(rest, 16, digits, digits).value_or(0);
    };
    std::uint32_t code = take_code();
    if ((code & ~0x3FFU) == 0xD800 && rest.starts_with("\\u")) {
        rest.remove_prefix(1);
        const std::uint32_t low = take_code();
        code = (low & ~0x3FFU) == 0xDC00 ? 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF) : 0;
    }
    if (code == 0 || !utf8proc_codepoint_valid(static_cast<utf8proc_int32_t>(code))) {
        throw Error(SqlState::syntax_error, "invalid Unicode escape").with_hint("Write \\uXXXX or \\UXXXXXXXX.");
    }
    std::array<utf8proc_uint8_t, 4> bytes{};
    out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data()));
}

/// Resolves the escape whose backslash is just before `rest`: PostgreSQL's in E'...', and otherwise ClickHouse's.
void take_escape(std::string_view& rest, bool postgres, std::string& out) {
    const char letter = rest[0];
    if (postgres && to_upper(letter) == 'U') {
        take_unicode_escape(rest, out);
        return;
    }
    if (const auto octal = postgres ? take_digits(rest, 8, 1, 3) : std::nullopt) {
        out += static_cast<char>(*octal);
        return;
    }
    rest.remove_prefix(1);
    const std::string_view letters = postgres ? "bfnrt" : "bfnrtave0";
    if (const auto hex = letter == 'x' ? take_digits(rest, 16, postgres ? 1 : 2, 2) : std::nullopt) {
        out += static_cast<char>(*hex);
    } else if (const std::size_t index = letters.find(letter); index != npos) {
        out += "\b\f\n\r\t\a\v\x1B\0"sv[index];
    } else if (postgres || "\\'\"`/=\n"sv.find(letter) != npos) {
        out += letter;
    } else {
        // ClickHouse keeps the backslash, so that '\d' and '\%' reach a pattern whole.
        out += {'\\', letter};
    }
}

/// The digits of `X'...'` or of `B'...'`. The first byte may have fewer than the others.
std::string decode_digits(std::string_view rest, bool is_hex) {
    const std::size_t digits_per_byte = is_hex ? 2 : 8;
    std::string bytes;
    while (!rest.empty()) {
        const std::size_t digits = (rest.size() - 1) % digits_per_byte + 1;
        const auto byte = take_digits(rest, is_hex ? 16 : 2, digits, digits);
        if (!byte) {
            throw Error(SqlState::syntax_error, "invalid digit in a {} string", is_hex ? "hexadecimal" : "binary");
        }
        bytes += static_cast<char>(*byte);
    }
    return bytes;
}

std::string decode_quoted(std::string_view rest, const Quoting& quoting, bool postgres) {
    std::string out;
    out.reserve(rest.size());
    while (!rest.empty()) {
        const auto* special = std::ranges::find_if(
            rest, [&](char c) { return c == quoting.closing[0] || (c == '\\' && quoting.escapes); });
        out.append(rest.begin(), special);
        if (special == rest.end()) {
            break;
        }
        rest = {special + 1, rest.end()};
        if (*special == '\\') {
            take_escape(rest, postgres, out);
        } else {
            out += *special;
            rest.remove_prefix(1);
        }
    }
    return out;
}

/// Most tokens are plain words, whole numbers and the punctuation of lists. Nothing for the others.
std::optional<Token> scan_plain_token(std::string_view sql, std::size_t offset) {
    const char first = byte_at(sql, offset);
    if (first == ',' || first == '(' || first == ')' || first == ';' ||
        ((first == '=' || first == '+') && byte_at(sql, offset + 1) == ' ')) {
        return Token{TokenKind::symbol, sql.substr(offset, 1), offset};
    }
    const std::string_view word = sql.substr(offset, ascii_word_length(sql.substr(offset)));
    const char after = byte_at(sql, offset + word.size());
    if (word.empty() || first == '$' || after == '\'' || !is_ascii(after)) {
        return std::nullopt;
    }
    if (!is_digit(first)) {
        return Token{TokenKind::word, word, offset};
    }
    const bool is_whole_number = after != '.' && std::ranges::all_of(word, is_digit);
    return is_whole_number ? std::optional(Token{TokenKind::number, word, offset}) : std::nullopt;
}

bool is_among(std::string_view word, std::span<const std::string_view> keywords) {
    return std::ranges::any_of(keywords, [&](std::string_view keyword) { return equal_ignoring_case(word, keyword); });
}

}  // namespace

bool Token::is(std::string_view spelling) const {
    if (text.size() != spelling.size()) {
        return spelling == "-" && text == typeset_minus;
    }
    return (kind == TokenKind::word || kind == TokenKind::symbol) &&
           std::ranges::equal(text, spelling, [](char written, char wanted) { return to_upper(written) == wanted; });
}

Token scan_token(std::string_view sql, std::size_t offset, ParserOptions options) {
    if (const std::optional<Token> plain = scan_plain_token(sql, offset + (byte_at(sql, offset) == ' ' ? 1 : 0))) {
        return *plain;
    }
    std::string_view rest = sql.substr(offset);
    const auto token = [&](TokenKind kind, std::size_t length) {
        return Token{length == npos ? TokenKind::unterminated : kind, rest.substr(0, length), sql.size() - rest.size()};
    };
    while (!rest.empty()) {
        const std::size_t spaces = space_length(rest);
        const std::size_t blank = spaces > 0 ? spaces : comment_length(rest);
        if (blank == 0) {
            break;
        }
        if (blank == npos) {
            return token(TokenKind::unterminated, npos);
        }
        rest.remove_prefix(blank);
    }
    if (rest.empty()) {
        return token(TokenKind::end, 0);
    }

    const std::size_t start = sql.size() - rest.size();
    if (is_digit(rest[0]) && !is_name_with_digits(rest)) {
        const bool is_element = start > 0 && sql[start - 1] == '.';
        return token(TokenKind::number, is_element ? word_length(rest) : number_length(rest));
    }
    if (rest[0] == '.' && is_digit(byte_at(rest, 1)) && !follows_operand(sql, start)) {
        return token(TokenKind::number, number_length(rest));
    }
    if (const auto quoting = quoting_of(rest, options)) {
        return token(quoting->kind, quoted_length(rest, *quoting));
    }
    if (rest.starts_with(typeset_minus)) {
        return token(TokenKind::symbol, typeset_minus.size());
    }
    if (is_letter(rest[0]) || is_digit(rest[0])) {
        return token(TokenKind::word, word_length(rest));
    }
    if (rest[0] == '$' && is_digit(byte_at(rest, 1))) {
        return token(TokenKind::parameter, word_length(rest));
    }
    const auto* symbol =
        std::ranges::find_if(long_symbols, [&](auto text) { return text[0] == rest[0] && rest.starts_with(text); });
    return token(TokenKind::symbol, symbol == long_symbols.end() ? 1 : symbol->size());
}

std::string unquote(const Token& token, ParserOptions options) {
    const Quoting quoting = quoting_of(token.text, options).value();
    const std::string_view content =
        token.text.substr(quoting.opening_length, token.text.size() - quoting.opening_length - quoting.closing.size());
    if (!quoting.doubling) {
        return std::string(content);
    }
    try {
        const char prefix = to_upper(token.text[0]);
        return prefix == 'X' || prefix == 'B' ? decode_digits(content, prefix == 'X')
                                              : decode_quoted(content, quoting, prefix == 'E');
    } catch (Error& error) {
        error.at(token.offset);
        throw;
    }
}

constexpr std::array reserved_words = {"AND"sv,  "AS"sv,     "CASE"sv,  "DISTINCT"sv, "ELSE"sv,   "FALSE"sv,
                                       "FROM"sv, "HAVING"sv, "INF"sv,   "JOIN"sv,     "NAN"sv,    "NOT"sv,
                                       "NULL"sv, "ON"sv,     "OR"sv,    "PREWHERE"sv, "SELECT"sv, "THEN"sv,
                                       "TRUE"sv, "UNION"sv,  "USING"sv, "WHEN"sv,     "WHERE"sv,  "WITH"sv};

constexpr std::array clause_words = {
    "ALL"sv,    "ANTI"sv,    "ANY"sv,      "ARRAY"sv,   "ASOF"sv,        "BETWEEN"sv, "COLLATE"sv,   "CROSS"sv,
    "EXCEPT"sv, "FETCH"sv,   "FINAL"sv,    "FOR"sv,     "FORMAT"sv,      "FULL"sv,    "GLOBAL"sv,    "GROUP"sv,
    "ILIKE"sv,  "IN"sv,      "INNER"sv,    "INTO"sv,    "IS"sv,          "LEFT"sv,    "LIKE"sv,      "INTERSECT"sv,
    "LIMIT"sv,  "NATURAL"sv, "OFFSET"sv,   "ORDER"sv,   "PASTE"sv,       "QUALIFY"sv, "RETURNING"sv, "RIGHT"sv,
    "SAMPLE"sv, "SEMI"sv,    "SETTINGS"sv, "LATERAL"sv, "TABLESAMPLE"sv, "WINDOW"sv};

bool is_reserved_word(std::string_view word) {
    return is_among(word, reserved_words);
}

bool is_clause_word(std::string_view word) {
    return is_reserved_word(word) || is_among(word, clause_words);
}

std::vector<std::string_view> keywords() {
    std::vector<std::string_view> words(reserved_words.begin(), reserved_words.end());
    words.insert(words.end(), clause_words.begin(), clause_words.end());
    return words;
}

}  // namespace howdah
