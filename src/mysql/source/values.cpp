#include "mysql/source/values.h"

#include <algorithm>
#include <array>

#include "mysql/source/events.h"

namespace howdah::mysql {
namespace {

constexpr std::int64_t million = 1'000'000;
constexpr unsigned fraction_bits = 24;
constexpr unsigned group_digits = 9;

/// A fraction takes up to three bytes, each of which adds two digits. These are the microseconds of its unit.
constexpr std::array<std::int64_t, 4> fraction_units = {0, 10'000, 100, 1};

/// A whole part and a fraction are one big-endian number, whose top bit is set unless it is negative.
std::int64_t read_fields(std::string_view bytes, std::size_t whole_bytes) {
    const std::size_t fraction_bytes = bytes.size() - whole_bytes;
    const std::uint64_t top_bit = std::uint64_t{1} << (8 * bytes.size() - 1);
    const auto number = static_cast<std::int64_t>(WireReader(bytes).big_endian(bytes.size()) - top_bit);
    const std::uint64_t magnitude = number < 0 ? -static_cast<std::uint64_t>(number) : number;
    const std::uint64_t fraction = magnitude & ((1 << 8 * fraction_bytes) - 1);
    const std::uint64_t fields =
        (magnitude >> 8 * fraction_bytes << fraction_bits) + fraction * fraction_units.at(fraction_bytes);
    return static_cast<std::int64_t>(number < 0 ? -fields : fields);
}

/// Hours, six bits of minutes, six of seconds, and microseconds.
std::int64_t microseconds_in(std::int64_t fields) {
    const std::int64_t clock = fields >> fraction_bits;
    return ((clock >> 12) * 3600 + (clock >> 6 & 63) * 60 + (clock & 63)) * million +
           (fields & ((1 << fraction_bits) - 1));
}

void append_digits(std::string& text, WireReader& in, unsigned count) {
    std::uint64_t group = in.big_endian(decimal_bytes(count));
    text.append(count, '0');
    for (std::size_t place = 1; place <= count; ++place, group /= 10) {
        text[text.size() - place] = static_cast<char>('0' + group % 10);
    }
}

}  // namespace

// Digits lie in big-endian groups of nine, counted from the point. The top bit is set, and then all bits are inverted
// if the number is negative.
std::string unpack_decimal(std::string_view bytes, unsigned precision, unsigned scale) {
    const bool is_negative = (WireReader(bytes).byte() & 0x80) == 0;
    std::string plain(bytes);
    plain[0] ^= '\x80';
    for (char& byte : plain) {
        byte = static_cast<char>(is_negative ? ~byte : byte);
    }
    WireReader in(plain);
    std::string text = "0";
    append_digits(text, in, (precision - scale) % group_digits);
    for (unsigned groups = (precision - scale) / group_digits; groups > 0; --groups) {
        append_digits(text, in, group_digits);
    }
    text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));
    text.append(scale > 0 ? 1 : 0, '.');
    for (unsigned done = 0; done < scale; done += group_digits) {
        append_digits(text, in, std::min(group_digits, scale - done));
    }
    return is_negative ? "-" + text : text;
}

ClockReading unpack_date(std::string_view bytes) {
    const auto fields = static_cast<int>(WireReader(bytes).little_endian(3));
    return {.date = {.year = fields >> 9, .month = fields >> 5 & 15, .day = fields & 31}};
}

ClockReading unpack_date_time(std::string_view bytes) {
    return date_time_of_fields(read_fields(bytes, 5));
}

std::int64_t unpack_timestamp(std::string_view bytes) {
    WireReader in(bytes);
    const auto seconds = static_cast<std::int64_t>(in.big_endian(4));
    const std::size_t fraction_bytes = in.rest().size();
    return seconds * million +
           static_cast<std::int64_t>(in.big_endian(fraction_bytes)) * fraction_units.at(fraction_bytes);
}

std::int64_t unpack_time(std::string_view bytes) {
    return time_of_fields(read_fields(bytes, 3));
}

ClockReading date_time_of_fields(std::int64_t fields) {
    constexpr unsigned clock_bits = 17 + fraction_bits;
    const auto days = static_cast<int>(fields >> clock_bits);
    const int months = days >> 5;  // Thirteen to a year, since a month may be 0.
    return {.date = {.year = months / 13, .month = months % 13, .day = days & 31},
            .microseconds = microseconds_in(fields & ((std::int64_t{1} << clock_bits) - 1))};
}

std::int64_t time_of_fields(std::int64_t fields) {
    return fields < 0 ? -microseconds_in(-std::max(fields, -INT64_MAX)) : microseconds_in(fields);
}

std::string time_text(std::int64_t microseconds) {
    const std::int64_t seconds = std::abs(microseconds) / million;
    return fmt::format("{}{:02}:{:02}:{:02}.{:06}", microseconds < 0 ? "-" : "", seconds / 3600, seconds / 60 % 60,
                       seconds % 60, std::abs(microseconds) % million);
}

std::string date_text(CivilDate date) {
    return fmt::format("{:04}-{:02}-{:02}", date.year, date.month, date.day);
}

}  // namespace howdah::mysql
