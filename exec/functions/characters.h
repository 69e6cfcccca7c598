// ASCII letters and UTF-8 code points. Bytes that are not valid UTF-8 are safe here, and count as they come.
#pragma once
#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace howdah {

constexpr char ascii_lower(char byte) {
    return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
}
constexpr char ascii_upper(char byte) {
    return byte >= 'a' && byte <= 'z' ? byte - ('a' - 'A') : byte;
}

inline std::string ascii_lower(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), [](char byte) { return ascii_lower(byte); });
    return result;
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

}  // namespace howdah
