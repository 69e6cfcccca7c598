// The text of scalar values. nested_to_text.cpp builds on it.
#include <arpa/inet.h>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/big_decimal.h"
#include "core/interval.h"
#include "core/nested_text.h"
#include "core/network.h"
#include "core/physical.h"
#include "core/postgres_types.h"
#include "core/text.h"
#include "core/two_digits.h"
#include "core/vector_builder.h"

namespace howdah {
namespace {

constexpr std::size_t longest_scalar_text = 64;
constexpr std::string_view hex_digits = "0123456789abcdef";

// Each writer returns the end of what it wrote.
char* write(char* out, std::string_view text) {
    return std::ranges::copy(text, out).out;
}

constexpr std::uint64_t eight_places = 100'000'000;
constexpr std::uint64_t eight_zeros = 0x3030303030303030;

/// The eight digits of a number below 10^8, one in each byte and the first in the lowest.
[[gnu::always_inline]] inline std::uint64_t eight_digits(std::uint32_t number) {
    static constexpr auto fours = [] {
        std::array<std::uint32_t, 10'000> all{};
        for (std::uint32_t i = 0; i < all.size(); ++i) {
            all[i] = i / 1000 | i / 100 % 10 << 8 | i / 10 % 10 << 16 | i % 10 << 24;
        }
        return all;
    }();
    return fours[number / 10'000] | std::uint64_t{fours[number % 10'000]} << 32;
}

/// Writes all eight bytes of `digits`, and returns the end of the first `count`.
char* write_word(char* out, std::uint64_t digits, unsigned count) {
    const std::uint64_t text = digits ^ eight_zeros;
    std::memcpy(out, &text, sizeof(text));
    return out + count;
}

/// `24-02-29` or `21:05:09`.
[[gnu::always_inline]] inline char* write_digit_pairs(char* out, unsigned first, unsigned second, unsigned third,
                                                      char separator) {
    *write_two_digits(out, first) = separator;
    *write_two_digits(out + 3, second) = separator;
    return write_two_digits(out + 6, third);
}

/// Writes the digits of `number` to end at `end`, and returns their start. It writes whole groups of eight.
[[gnu::always_inline]] inline char* write_backwards(char* end, std::uint64_t number) {
    std::uint64_t digits = 0;
    do {
        digits = eight_digits(number % eight_places);
        const std::uint64_t text = digits + eight_zeros;
        std::memcpy(end -= sizeof(text), &text, sizeof(text));
        number /= eight_places;
    } while (number > 0);
    return end + std::countr_zero(digits | std::uint64_t{1} << 56) / 8;
}

template <typename T>
char* write_integer(char* out, T value) {
    if constexpr (sizeof(T) <= 8) {
        return std::to_chars(out, out + longest_scalar_text, +value).ptr;
    }
    return fmt::format_to(out, FMT_COMPILE("{}"), +value);
}

/// Exactly `count` digits.
template <typename T>
char* write_digits(char* out, T value, unsigned count) {
    unsigned rest = count;
    for (; rest >= 2; value /= 100) {
        rest -= 2;
        write_two_digits(out + rest, static_cast<unsigned>(value % 100));
    }
    if (rest > 0) {
        *out = static_cast<char>('0' + value % 10);
    }
    return out + count;
}

template <typename T>
char* write_fraction(char* out, T fraction, unsigned scale, bool keep_zeros) {
    if (scale == 0 || (fraction == 0 && !keep_zeros)) {
        return out;
    }
    out = write_digits(write(out, "."), fraction, scale);
    while (!keep_zeros && out[-1] == '0') {
        --out;
    }
    return out;
}

template <typename T>
char* write_decimal(char* out, T value, unsigned scale, bool keep_zeros) {
    using Unsigned = std::make_unsigned_t<T>;
    const Unsigned magnitude = value < 0 ? -static_cast<Unsigned>(value) : value;
    const auto unit = static_cast<Unsigned>(power_of_ten(scale));
    out = write_integer(write(out, value < 0 ? "-" : ""), magnitude / unit);
    return write_fraction(out, magnitude % unit, scale, keep_zeros);
}

/// Lays out digits such as "125" with exponent 1 as "12.5".
char* write_positional(char* out, std::string_view digits, int exponent) {
    if (exponent < 0) {
        return write(std::fill_n(write(out, "0."), -exponent - 1, '0'), digits);
    }
    const std::size_t whole = exponent + 1;
    if (digits.size() <= whole) {
        return std::fill_n(write(out, digits), whole - digits.size(), '0');
    }
    return write(write(write(out, digits.substr(0, whole)), "."), digits.substr(whole));
}

/// `significand` times 10^`exponent`, by copies of fixed sizes. Requires: a value from 0.001 to below 10^15.
char* write_moderate(char* out, std::uint64_t significand, int exponent) {
    constexpr std::size_t places = 24;
    std::array<char, 2 * places> digits;
    digits.fill('0');
    const char* point = digits.data() + places + exponent;
    const char* first = std::min<const char*>(write_backwards(digits.data() + places, significand), point - 1);
    std::memcpy(out, first, 16);
    out += point - first;
    if (exponent >= 0) {
        return out;
    }
    *out++ = '.';
    std::memcpy(out, point, places);
    return out - exponent;
}

/// Most doubles were typed or rounded to a few places. If a decimal of 15 digits reads back as `value`, no other of so
/// few does, so it needs no search. Null unless there is one with 8 places. Requires: a value from 0.001 to below 10^7.
char* write_short_decimal(char* out, double value) {
    const auto units = static_cast<std::int64_t>(std::rint(value * eight_places));
    if (static_cast<double>(units) / eight_places != value) {
        return nullptr;
    }
    const std::uint64_t whole = eight_digits(units / eight_places);
    const std::uint64_t fraction = eight_digits(units % eight_places);
    const unsigned zeros = std::countr_zero(whole | std::uint64_t{1} << 56) / 8;
    out = write_word(out, whole >> 8 * zeros, 8 - zeros);
    *out = '.';
    return write_word(out + (fraction != 0 ? 1 : 0), fraction, 8 - std::countl_zero(fraction) / 8);
}

/// The fewest digits that read back as the same value.
template <typename T>
char* write_float(char* out, T value, bool postgres) {
    if (std::isnan(value)) {
        return write(out, postgres ? "NaN" : "nan");
    }
    out = write(out, std::signbit(value) ? "-" : "");
    if (std::isinf(value)) {
        return write(out, postgres ? "Infinity" : "inf");
    }
    if (sizeof(T) == 8 && std::abs(value) >= 0.001 && std::abs(value) < 1e7) {
        if (char* end = write_short_decimal(out, std::abs(value))) {
            return end;
        }
    }
    if (std::abs(value) >= T{0.001} && std::abs(value) < (sizeof(T) == 4 ? 1e6 : 1e15)) {  // No style has an exponent.
        const auto shortest =
            fmt::detail::dragonbox::to_decimal(std::abs(value));  // fmt's own layout costs as much again.
        return write_moderate(out, shortest.significand, shortest.exponent);
    }
    std::array<char, 32> buffer;
    char* end = std::to_chars(buffer.begin(), buffer.end(), std::abs(value), std::chars_format::scientific).ptr;
    char* mark = std::find(buffer.begin(), end, 'e');
    int exponent = 0;
    std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
    if (postgres && (exponent < -4 || exponent >= std::numeric_limits<T>::digits10)) {
        return write(out, {buffer.begin(), end});
    }
    if (exponent < -6 || exponent >= 21) {
        return write_integer(write(out, {buffer.begin(), mark + 1}), exponent);
    }
    return write_positional(out, {buffer.begin(), std::remove(buffer.begin(), mark, '.')}, exponent);
}

[[gnu::always_inline]] inline char* write_date(char* out, std::int32_t days) {
    const CivilDate date = civil_from_days(days);
    if (date.year >= 0 && date.year <= 9999) [[likely]] {
        return write_digit_pairs(write_two_digits(out, date.year / 100), date.year, date.month, date.day, '-');
    }
    out = write_two_digits(write(write_integer(out, date.year), "-"), date.month);
    return write_two_digits(write(out, "-"), date.day);
}

/// `+09`, `-03:30` or `+05:53:28`.
char* write_zone_offset(char* out, std::int32_t offset) {
    const unsigned seconds = std::abs(offset);
    out = write_digits(write(out, offset < 0 ? "-" : "+"), seconds / 3600, 2);
    if (seconds % 3600 != 0) {
        out = write_digits(write(out, ":"), seconds / 60 % 60, 2);
    }
    return seconds % 60 != 0 ? write_digits(write(out, ":"), seconds % 60, 2) : out;
}

char* write_clock(char* out, unsigned second) {
    return write_digit_pairs(out, second / 3600, second / 60 % 60, second % 60, ':');
}

char* write_time_of_day(char* out, std::int64_t microseconds) {
    return write_fraction(write_clock(out, microseconds / 1'000'000), microseconds % 1'000'000, 6, false);
}

char* write_time(char* out, std::int64_t ticks, unsigned scale, const TimeZone& zone, bool keep_zeros,
                 bool with_offset) {
    const auto unit = static_cast<std::int64_t>(power_of_ten(scale));
    const std::int64_t instant = scale == 0 ? ticks : floor_divide(ticks, unit);
    const std::int32_t offset = zone.offset_at(instant);
    const Int128 local = Int128{instant} + offset;
    const std::int64_t days = floor_divide(static_cast<std::int64_t>(local), seconds_per_day);
    const auto second = static_cast<unsigned>(local - Int128{days} * seconds_per_day);
    out = write_clock(write(write_date(out, static_cast<std::int32_t>(days)), " "), second);
    out = write_fraction(out, static_cast<unsigned>(ticks - Int128{instant} * unit), scale, keep_zeros);
    return with_offset ? write_zone_offset(out, offset) : out;
}

char* write_uuid(char* out, UInt128 value) {
    for (int digit = 0; digit < 32; ++digit, value <<= 4) {
        out = write(out, digit == 8 || digit == 12 || digit == 16 || digit == 20 ? "-" : "");
        *out++ = hex_digits[static_cast<std::size_t>(value >> 124)];
    }
    return out;
}

char* write_ipv4(char* out, std::uint32_t value) {
    return fmt::format_to(out, FMT_COMPILE("{}.{}.{}.{}"), value >> 24, value >> 16 & 255, value >> 8 & 255,
                          value & 255);
}

char* write_ipv6(char* out, UInt128 value) {
    auto bytes = std::bit_cast<std::array<char, 16>>(value);
    std::ranges::reverse(bytes);
    inet_ntop(AF_INET6, bytes.data(), out, longest_scalar_text);
    return out + std::strlen(out);
}

/// The texts that `write_value(out, value)` gives. It may write `room(value)` bytes.
template <typename T, typename Writer, typename Room>
Vector write_all(const Vector& values, Writer write_value, Room room) {
    Vector texts = Vector::allocate(TypeId::string, values.size());
    auto* out = texts.mutable_values<std::string_view>();
    auto arena = std::make_shared<Arena>();
    for (const T value : std::span(values.values<T>(), values.size())) {
        char* begin = arena->allocate(room(value));
        *out = {begin, write_value(begin, value)};
        arena->give_back(room(value) - out++->size());
    }
    texts.keep_alive(std::move(arena));
    return texts;
}

template <typename T, typename Writer>
[[gnu::flatten]] Vector write_all(const Vector& values, Writer write_value) {
    constexpr std::size_t rows_at_once = 64;
    // The texts of a few rows lie behind their views, which saves a small result two allocations for each column.
    const std::size_t view_bytes = values.size() * sizeof(std::string_view);
    const auto arena = values.size() > rows_at_once ? std::make_shared<Arena>() : nullptr;
    Vector texts = Vector::from_buffer(TypeId::string, values.size(),
                                       Buffer(view_bytes + (arena ? 0 : values.size() * longest_scalar_text)));
    auto* out = texts.mutable_values<std::string_view>();
    for (std::size_t first = 0; first < values.size(); first += rows_at_once) {
        const std::span run(values.values<T>() + first, std::min(rows_at_once, values.size() - first));
        const std::size_t room = run.size() * longest_scalar_text;
        char* next = arena ? arena->allocate(room) : texts.mutable_values<char>() + view_bytes;
        const char* end = next + room;
        for (const T value : run) {
            const char* begin = std::exchange(next, write_value(next, value));
            *out++ = {begin, next};
        }
        if (arena) {
            arena->give_back(end - next);
        }
    }
    texts.keep_alive(arena ? arena : texts.buffer().owner());
    return texts;
}

/// Each number ends at a fixed place, so that no row waits to learn where the one before it ended.
template <typename T>
Vector integer_texts(const Vector& values) {
    constexpr std::size_t room = sizeof(T) <= 2 ? 8 : sizeof(T) == 4 ? 16 : 24;
    Vector texts = Vector::allocate(TypeId::string, values.size());
    Buffer bytes(values.size() * room);
    auto* out = texts.mutable_values<std::string_view>();
    char* end = bytes.as<char>();
    for (const T value : std::span(values.values<T>(), values.size())) {
        char* begin = write_backwards(end += room, value < 0 ? -static_cast<std::uint64_t>(value) : value);
        if (value < 0) {
            *--begin = '-';
        }
        *out++ = {begin, end};
    }
    texts.keep_alive(bytes.owner());
    return texts;
}

Vector bytea_texts(const Vector& values) {
    const auto write_hex = [](char* out, std::string_view bytes) {
        out = write(out, "\\x");
        for (const unsigned char byte : bytes) {
            *out++ = hex_digits[byte >> 4];
            *out++ = hex_digits[byte & 15];
        }
        return out;
    };
    return write_all<std::string_view>(values, write_hex, [](std::string_view bytes) { return 2 + 2 * bytes.size(); });
}

Vector unpadded_texts(const Vector& values) {
    Vector texts = Vector::allocate(TypeId::string, values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
        const std::string_view text = values.string_at(row);
        texts.mutable_values<std::string_view>()[row] = text.substr(0, text.find_last_not_of('\0') + 1);
    }
    texts.keep_alive(values);
    return texts;
}

/// A number that has no name is written as a number.
template <typename T>
Vector enum_texts(const Vector& values) {
    const Type& type = values.type();
    const auto write_name = [&](char* out, T number) {
        const std::optional<std::string_view> name = type.enum_name(number);
        return name ? write(out, *name) : write_integer(out, number);
    };
    return write_all<T>(values, write_name,
                        [&](T number) { return longest_scalar_text + type.enum_name(number).value_or("").size(); });
}

template <typename T>
Vector time_texts(const Vector& values, const TextOptions& options) {
    const bool postgres = options.style == TextStyle::postgres;
    const bool is_timestamp = values.type().is_timestamp();
    const bool with_offset = postgres && !is_timestamp;
    const TimeZone& zone = with_offset || values.type().zone() == nullptr ? *options.zone : *values.type().zone();
    if (sizeof(T) == 4 && !with_offset) {
        return write_all<std::uint32_t>(values, [&](char* out, std::uint32_t instant) {
            const std::uint64_t local = zone.to_local(instant) + seconds_per_day;  // A day later, it is not negative.
            out = write_date(out, static_cast<std::int32_t>(local / seconds_per_day) - 1);
            *out = ' ';
            return write_clock(out + 1, local % seconds_per_day);
        });
    }
    return write_all<T>(values, [&, scale = values.type().scale()](char* out, T ticks) {
        return write_time(out, ticks, scale, zone, !postgres && !is_timestamp, with_offset);
    });
}

template <typename T>
Vector decimal_texts(const Vector& values, bool postgres) {
    const unsigned scale = values.type().scale();
    return write_all<T>(values, [=](char* out, T value) { return write_decimal(out, value, scale, postgres); });
}

/// For the rare types, whose `text_of(value)` is a string of its own.
template <typename T, typename TextOf>
Vector texts_of(const Vector& values, TextOf text_of) {
    VectorBuilder texts(TypeId::string);
    for (const T value : std::span(values.values<T>(), values.size())) {
        texts.append_string(text_of(value));
    }
    return texts.finish();
}

/// Requires: flat, without NULLs.
Vector plain_texts(const Vector& values, const TextOptions& options) {
    const Type& type = values.type();
    const bool postgres = options.style == TextStyle::postgres;
    const auto write_day = [](char* out, std::int32_t days) { return write_date(out, days); };
    const auto write_real = [=](char* out, auto value) { return write_float(out, value, postgres); };
    if (type.id() == TypeId::boolean ||
        (postgres && type.mark() == TypeMark::predicate && type.id() == TypeId::uint8)) {
        return write_all<std::uint8_t>(values, [=](char* out, std::uint8_t value) {
            return postgres ? write(out, value != 0 ? "t" : "f") : write(out, value != 0 ? "true" : "false");
        });
    }
    if (const ObjectNames* names = type.object_names()) {
        return texts_of<std::uint32_t>(values, [&](std::uint32_t oid) {
            return oid == 0 ? "-" : names->name_of(oid).value_or(std::to_string(oid));
        });
    }
    if (postgres && type.id() == TypeId::interval) {
        return texts_of<std::int64_t>(
            values, [&](std::int64_t count) { return interval_text(Interval::of(count, type.interval_unit())); });
    }
    switch (type.id()) {
        case TypeId::time: return write_all<std::int64_t>(values, write_time_of_day);
        case TypeId::postgres_interval:
            return texts_of<Int128>(values, [](Int128 packed) { return interval_text(Interval::unpack(packed)); });
        case TypeId::numeric:
            return texts_of<std::string_view>(
                values, [](std::string_view packed) { return BigDecimal::unpack(packed).text(); });
        case TypeId::inet:
            return texts_of<std::string_view>(
                values, [&](std::string_view packed) { return Network::unpack(packed).text(type.has_flavour()); });
        case TypeId::float32: return write_all<float>(values, write_real);
        case TypeId::float64: return write_all<double>(values, write_real);
        case TypeId::decimal:
            return type.physical() == Physical::i64 ? decimal_texts<std::int64_t>(values, postgres)
                                                    : decimal_texts<Int128>(values, postgres);
        case TypeId::string: return values.with_type(TypeId::string);
        case TypeId::fixed_string: return unpadded_texts(values);
        case TypeId::aggregate_function:
        case TypeId::bytea: return postgres ? bytea_texts(values) : values.with_type(TypeId::string);
        case TypeId::enum8: return enum_texts<std::int8_t>(values);
        case TypeId::enum16: return enum_texts<std::int16_t>(values);
        case TypeId::int128: return write_all<Int128>(values, write_integer<Int128>);
        case TypeId::uint128: return write_all<UInt128>(values, write_integer<UInt128>);
        case TypeId::uuid: return write_all<UInt128>(values, write_uuid);
        case TypeId::ipv4: return write_all<std::uint32_t>(values, write_ipv4);
        case TypeId::ipv6: return write_all<UInt128>(values, write_ipv6);
        case TypeId::date: return write_all<std::uint16_t>(values, write_day);
        case TypeId::date32: return write_all<std::int32_t>(values, write_day);
        case TypeId::date_time: return time_texts<std::uint32_t>(values, options);
        case TypeId::date_time64: return time_texts<std::int64_t>(values, options);
        case TypeId::array:
        case TypeId::tuple:
        case TypeId::map: return nested_to_text(values, options);
        default: return visit_integer(type.physical(), [&]<typename T>() { return integer_texts<T>(values); });
    }
}

}  // namespace

Vector to_text(const Vector& values, const TextOptions& options) {
    if (values.is_constant() && values.size() > 1) {
        return to_text(values.slice(0, 1), options).take(CountedVector<std::uint32_t>(values.size(), 0));
    }
    if (!values.is_flat()) {
        return to_text(values.flatten(), options);
    }
    return values.type().is_nullable() ? plain_texts(values.without_nulls(), options).with_nulls(values.null_buffer())
                                       : plain_texts(values, options);
}

}  // namespace howdah
