#include "core/escaping.h"

#include <fmt/core.h>

#include "core/ascii.h"
#include "core/text.h"

namespace howdah {
namespace {

/// The letter that stands for a control character after a backslash, in ClickHouse and JSON alike; else 0.
char escape_letter(char c) {
    switch (c) {
        case '\b': return 'b';
        case '\f': return 'f';
        case '\n': return 'n';
        case '\r': return 'r';
        case '\t': return 't';
        default: return 0;
    }
}

bool is_control(char c) {
    return static_cast<unsigned char>(c) < ' ';
}

}  // namespace

void append_with_backslashes(std::string& out, std::string_view text, char quote) {
    std::size_t copied = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (!is_control(c) && c != '\\' && c != quote) [[likely]] {
            continue;
        }
        const char letter = c == '\0' ? '0' : (is_control(c) ? escape_letter(c) : c);
        if (letter != 0) {
            out.append(text, copied, i - copied).append({'\\', letter});
            copied = i + 1;
        }
    }
    out.append(text, copied);
}

std::string quote_with_backslashes(std::string_view text, char quote) {
    std::string quoted(1, quote);
    append_with_backslashes(quoted, text, quote);
    return quoted += quote;
}

void append_without_backslashes(std::string& out, std::string_view text) {
    constexpr std::string_view letters = "0abefnrtv\\'\"`/=";
    constexpr std::string_view meanings("\0\a\b\x1b\f\n\r\t\v\\'\"`/=", letters.size());
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '\\' || i + 1 == text.size()) {
            out += text[i];
            continue;
        }
        const char letter = text[++i];
        if (letter == 'x' && i + 2 < text.size() && hex_digit_value(text[i + 1]) >= 0 &&
            hex_digit_value(text[i + 2]) >= 0) {
            out += static_cast<char>(hex_digit_value(text[i + 1]) * 16 + hex_digit_value(text[i + 2]));
            i += 2;
        } else if (const std::size_t known = letters.find(letter); known != std::string_view::npos) {
            out += meanings[known];
        } else if (is_control(letter)) {
            out += letter;
        } else {
            out.append({'\\', letter});
        }
    }
}

void append_json_string(std::string& out, std::string_view text) {
    out += '"';
    for (const char c : text) {
        if (c == '"' || c == '\\') {
            out.append({'\\', c});
        } else if (!is_control(c)) {
            out += c;
        } else if (const char letter = escape_letter(c)) {
            out.append({'\\', letter});
        } else {
            out += fmt::format("\\u{:04x}", static_cast<int>(c));
        }
    }
    out += '"';
}

std::string quote_for_message(std::string_view text) {
    constexpr std::size_t longest = 100;
    constexpr std::size_t longest_character = 4;
    std::size_t shown = std::min(text.size(), longest);
    while (shown < text.size() && shown + longest_character > longest && (text[shown] & 0xC0) == 0x80) {
        --shown;
    }
    const bool is_text = is_valid_utf8(text.substr(0, shown));
    std::string quoted = "\"";
    for (const char c : text.substr(0, shown)) {
        const auto byte = static_cast<unsigned char>(c);
        quoted += is_control(c) || (!is_text && byte >= 0x80) ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
    }
    return quoted + (shown < text.size() ? "...\"" : "\"");
}

}  // namespace howdah
