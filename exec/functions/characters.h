// ASCII letters and UTF-8 code points. Bytes that are not valid UTF-8 are safe here, and count as they come.
#pragma once
#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "core/ascii.h"
#include "core/numeric.h"

namespace howdah {

constexpr char ascii_upper(char byte) {
    return byte >= 'a' && byte <= 'z' ? byte - ('a' - 'A') : byte;
}

/// Drops `prefix` from `rest`, if that starts with it.
inline bool take(std::string_view& rest, std::string_view prefix) {
    const bool is_there = rest.starts_with(prefix);
    rest.remove_prefix(is_there ? prefix.size() : 0);
    return is_there;
}

/// Tokens are the longest runs of these: ASCII letters and digits, and all bytes outside ASCII.
constexpr bool is_token_byte(char byte) {
    return (byte & 0x80) != 0 || (byte >= '0' && byte <= '9') || (ascii_lower(byte) >= 'a' && ascii_lower(byte) <= 'z');
}

/// Each code point has exactly one byte that is not a continuation byte (10xxxxxx).
constexpr bool starts_code_point(char byte) {
    return (byte & 0xC0) != 0x80;
}

inline std::size_t count_code_points(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return starts_code_point(byte); });
}

/// The bytes that the first `count` code points take; all of them if there are fewer.
inline std::size_t code_point_bytes(std::string_view text, std::size_t count) {
    std::size_t end = 0;
    for (; count > 0 && end < text.size(); --count) {
        do {
            ++end;
        } while (end < text.size() && !starts_code_point(text[end]));
    }
    return end;
}

/// What a function that has a UTF-8 form counts in.
struct Bytes {
    static std::size_t count(std::string_view text) { return text.size(); }
    static std::size_t bytes_of_first(std::string_view text, std::size_t count) { return std::min(count, text.size()); }
};

struct CodePoints {
    static std::size_t count(std::string_view text) { return count_code_points(text); }
    static std::size_t bytes_of_first(std::string_view text, std::size_t count) {
        return code_point_bytes(text, count);
    }
};

/// The units from `begin` up to `end`, counted from 0, that the text has.
template <typename Unit>
std::string_view cut(std::string_view text, Int128 begin, Int128 end) {
    const auto bounded = [&](Int128 count) {
        return static_cast<std::size_t>(std::clamp<Int128>(count, 0, text.size()));
    };
    const std::string_view rest = text.substr(Unit::bytes_of_first(text, bounded(begin)));
    return rest.substr(0, Unit::bytes_of_first(rest, bounded(end - std::max<Int128>(begin, 0))));
}

}  // namespace howdah
