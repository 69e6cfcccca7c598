#include "mysql/copy/value_text.h"

#include <arpa/inet.h>

#include <charconv>
#include <cmath>

#include "core/ascii.h"

namespace howdah::mysql {
namespace {

constexpr unsigned microsecond_digits = 6;

struct DecimalParts {
    bool is_negative = false;
    std::string_view whole;  // Without leading zeros.
    std::string_view fraction;
};

std::string_view take_digits(std::string_view& text) {
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_ascii_digit));
    text.remove_prefix(digits.size());
    return digits;
}

bool take_mark(std::string_view& text, char mark) {
    const bool is_there = text.starts_with(mark);
    text.remove_prefix(is_there ? 1 : 0);
    return is_there;
}

std::optional<DecimalParts> split_decimal(std::string_view text) {
    DecimalParts parts{.is_negative = take_mark(text, '-'), .whole = take_digits(text)};
    parts.fraction = take_mark(text, '.') ? take_digits(text) : "";
    if (!text.empty() || (parts.whole.empty() && parts.fraction.empty())) {
        return std::nullopt;
    }
    while (take_mark(parts.whole, '0')) {
    }
    return parts;
}

/// `number`, followed by the first `count` of these digits, which are padded with zeros.
template <typename T>
T with_digits(T number, std::string_view digits, std::size_t count) {
    for (std::size_t place = 0; place < count; ++place) {
        number = number * 10 + (place < digits.size() ? digits[place] - '0' : 0);
    }
    return number;
}

/// Negative unless two digits are there.
int two_digits(std::string_view text, std::size_t offset) {
    const bool are_digits = is_ascii_digit(text[offset]) && is_ascii_digit(text[offset + 1]);
    return are_digits ? (text[offset] - '0') * 10 + text[offset + 1] - '0' : -10'000;
}

}  // namespace

std::optional<Int128> parse_decimal(std::string_view text, unsigned scale) {
    constexpr std::size_t digits_in_64_bits = 18;
    const std::optional<DecimalParts> parts = split_decimal(text);
    if (!parts || parts->whole.size() + scale > max_decimal_digits) {
        return std::nullopt;
    }
    const auto magnitude = [&](auto zero) -> Int128 {
        return with_digits(with_digits(zero, parts->whole, parts->whole.size()), parts->fraction, scale);
    };
    Int128 number =
        parts->whole.size() + scale <= digits_in_64_bits ? magnitude(std::int64_t{0}) : magnitude(Int128{0});
    number += parts->fraction.size() > scale && parts->fraction[scale] >= '5' ? 1 : 0;
    return parts->is_negative ? -number : number;
}

std::optional<std::string> rescale_decimal(std::string_view text, unsigned scale) {
    const std::optional<DecimalParts> parts = split_decimal(text);
    if (!parts || parts->fraction.find_first_not_of('0', scale) != std::string_view::npos) {
        return std::nullopt;
    }
    std::string fraction(parts->fraction);
    fraction.resize(scale, '0');
    const bool is_zero = text.find_first_of("123456789") == std::string_view::npos;
    return (parts->is_negative && !is_zero ? "-" : "") + std::string(parts->whole.empty() ? "0" : parts->whole) +
           (scale > 0 ? "." : "") + fraction;
}

std::optional<double> parse_real(std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<ClockReading> parse_reading(std::string_view text) {
    constexpr std::size_t date_length = 10;
    if (text.size() < date_length || text[4] != '-' || text[7] != '-') {
        return std::nullopt;
    }
    const CivilDate date{two_digits(text, 0) * 100 + two_digits(text, 2), two_digits(text, 5), two_digits(text, 8)};
    const std::optional<std::int64_t> time = text.size() == date_length ? 0
                                             : text[date_length] == ' ' ? parse_time(text.substr(date_length + 1))
                                                                        : std::nullopt;
    if (date.year < 0 || date.month < 0 || date.day < 0 || !time || *time < 0 || *time >= seconds_per_day * 1'000'000) {
        return std::nullopt;
    }
    return ClockReading{date, *time};
}

std::optional<std::int64_t> parse_time(std::string_view text) {
    constexpr int most_hours = 838;
    const bool is_negative = take_mark(text, '-');
    const std::string_view hour_digits = take_digits(text);
    if (hour_digits.empty() || hour_digits.size() > 3 || text.size() < 6 || text[0] != ':' || text[3] != ':') {
        return std::nullopt;
    }
    const int hours = with_digits(0, hour_digits, hour_digits.size());
    const int minutes = two_digits(text, 1);
    const int seconds = two_digits(text, 4);
    text.remove_prefix(6);
    const std::string_view fraction = take_mark(text, '.') ? take_digits(text) : "";
    if (!text.empty() || fraction.size() > microsecond_digits || hours > most_hours || std::min(minutes, seconds) < 0 ||
        std::max(minutes, seconds) > 59) {
        return std::nullopt;
    }
    const auto microseconds =
        with_digits<std::int64_t>(hours * 3600 + minutes * 60 + seconds, fraction, microsecond_digits);
    return is_negative ? -microseconds : microseconds;
}

std::optional<std::string> parse_uuid(std::string_view text) {
    std::string digits(text);
    std::erase(digits, '-');
    std::string bytes(16, '\0');
    if (digits.size() != 2 * bytes.size() ||
        std::ranges::any_of(digits, [](char digit) { return hex_digit_value(digit) < 0; })) {
        return std::nullopt;
    }
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        bytes[index] =
            static_cast<char>(hex_digit_value(digits[2 * index]) * 16 + hex_digit_value(digits[2 * index + 1]));
    }
    return bytes;
}

std::optional<std::string> parse_address(std::string_view text, std::size_t bytes) {
    std::string address(bytes, '\0');
    return ::inet_pton(bytes == 4 ? AF_INET : AF_INET6, std::string(text).c_str(), address.data()) == 1
               ? std::optional(address)
               : std::nullopt;
}

}  // namespace howdah::mysql
