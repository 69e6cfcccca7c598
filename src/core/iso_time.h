// The usual spelling of dates and times, read a word at a time. time_from_text.h reads all spellings.
#pragma once
#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "core/ascii.h"
#include "core/calendar.h"

namespace howdah {

/// Three numbers of two digits with `separator` between them, if that is what the eight bytes at `text` are.
[[gnu::always_inline]] inline std::optional<std::array<int, 3>> read_digit_pairs(const char* text,
                                                                                 std::uint64_t separator) {
    std::uint64_t word = 0;
    std::memcpy(&word, text, sizeof(word));
    word ^= 0x3030'00'3030'00'3030 | separator << 16 | separator << 40;
    if (((word | (word + 0x7676'7F'7676'7F'7676)) & 0x8080'80'8080'80'8080) != 0) {
        return std::nullopt;
    }
    word = 10 * word + (word >> 8);
    return std::array<int, 3>{static_cast<std::uint8_t>(word), static_cast<std::uint8_t>(word >> 24),
                              static_cast<std::uint8_t>(word >> 48)};
}

/// `2024-02-29`, as days since 1970. Nothing for any other text, or a day that the calendar lacks.
[[gnu::always_inline, gnu::flatten]] inline std::optional<std::int32_t> read_iso_date(std::string_view text) {
    static constexpr std::array<std::uint8_t, 13> month_days = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    const auto pairs = text.size() == 10 ? read_digit_pairs(&text[2], '-') : std::nullopt;
    if (!pairs || !is_ascii_digit(text[0]) || !is_ascii_digit(text[1])) {
        return std::nullopt;
    }
    const auto [year, month, day] = *pairs;
    const CivilDate date = {(text[0] - '0') * 1000 + (text[1] - '0') * 100 + year, month, day};
    const bool is_valid =
        month >= 1 && month <= 12 && day >= 1 && (day <= month_days[month] || day <= days_in_month(date.year, month));
    return is_valid ? std::optional(days_from_civil(date)) : std::nullopt;
}

/// `2024-02-29 21:05:09`, also with a `T`, as local seconds. Nothing for any other text, `24:00:00` or a leap second.
[[gnu::always_inline]] inline std::optional<std::int64_t> read_iso_time(std::string_view text) {
    if (text.size() != 19 || (text[10] != ' ' && text[10] != 'T')) {
        return std::nullopt;
    }
    const std::optional<std::int32_t> days = read_iso_date(text.substr(0, 10));
    const auto clock = read_digit_pairs(&text[11], ':');
    if (!days || !clock) {
        return std::nullopt;
    }
    const auto [hour, minute, second] = *clock;
    const int seconds = hour * 3600 + minute * 60 + second;
    return hour < 24 && minute < 60 && second < 60 ? std::optional(*days * seconds_per_day + seconds) : std::nullopt;
}

}  // namespace howdah
