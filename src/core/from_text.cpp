// Reads scalar values, and decides what becomes of bad ones.
#include <arpa/inet.h>
#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "core/ascii.h"
#include "core/escaping.h"
#include "core/interval.h"
#include "core/iso_time.h"
#include "core/loose_time.h"
#include "core/nested_text.h"
#include "core/physical.h"
#include "core/postgres_types.h"
#include "core/time_from_text.h"
#include "core/vector_builder.h"

namespace howdah {
namespace {

constexpr TextVerdict malformed_unless(bool condition) {
    return condition ? TextVerdict::good : TextVerdict::malformed;
}
constexpr TextVerdict out_of_range_unless(bool condition) {
    return condition ? TextVerdict::good : TextVerdict::out_of_range;
}

/// Removes a leading sign, and says whether it was a minus.
bool take_sign(std::string_view& text) {
    const bool is_negative = text.starts_with('-');
    text.remove_prefix(is_negative || text.starts_with('+') ? 1 : 0);
    return is_negative;
}

/// Reads one to eight digits at once, with the help of the padding. Anything else sets bits of `non_digits`.
std::uint64_t read_digits(const char* digits, std::size_t count, std::uint64_t& non_digits) {
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    std::uint64_t word;
    std::memcpy(&word, digits, sizeof(word));
    word = (word ^ each_byte * '0') << (64 - 8 * count);
    non_digits |= (word | (word + each_byte * (0x80 - 10))) & each_byte * 0x80;
    word = (word * (10 * 256 + 1)) >> 8 & 0x00FF00FF00FF00FF;
    word = (word * (100 * 65536 + 1)) >> 16 & 0x0000FFFF0000FFFF;
    return (word * ((std::uint64_t{10'000} << 32) + 1)) >> 32;
}

template <typename T>
[[gnu::always_inline]] inline TextVerdict parse_integer(std::string_view text, T& value) {
    const bool is_negative = take_sign(text);
    if (text.empty()) [[unlikely]] {
        return TextVerdict::malformed;
    }
    std::uint64_t non_digits = 0;
    bool overflows = false;
    const std::size_t head = (text.size() - 1) % 8 + 1;
    std::uint64_t magnitude = read_digits(text.begin(), head, non_digits);
    for (std::size_t i = head; i < text.size(); i += 8) {
        overflows |= __builtin_mul_overflow(magnitude, 100'000'000U, &magnitude);
        overflows |= __builtin_add_overflow(magnitude, read_digits(text.begin() + i, 8, non_digits), &magnitude);
    }
    constexpr std::uint64_t most_positive = std::numeric_limits<T>::max();
    constexpr std::uint64_t most_negative = std::is_signed_v<T> ? most_positive + 1 : 0;
    value = static_cast<T>(is_negative ? -magnitude : magnitude);
    if (non_digits != 0) [[unlikely]] {
        return TextVerdict::malformed;
    }
    return out_of_range_unless(!overflows && magnitude <= (is_negative ? most_negative : most_positive));
}

template <typename T>
TextVerdict parse_wide_integer(std::string_view text, T& value) {
    const bool is_negative = take_sign(text);
    if (text.empty() || !std::ranges::all_of(text, is_ascii_digit)) {
        return TextVerdict::malformed;
    }
    bool overflows = false;
    value = 0;
    for (const char digit : text) {
        overflows |= __builtin_mul_overflow(value, T{10}, &value);
        overflows |= __builtin_add_overflow(value, is_negative ? '0' - digit : digit - '0', &value);
    }
    return out_of_range_unless(!overflows);
}

TextVerdict parse_boolean(std::string_view text, std::uint8_t& value) {
    const auto is_one_of = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::any_of(words, [&](std::string_view word) { return equal_ignoring_case(text, word); });
    };
    value = is_one_of({"t", "true", "1", "y", "yes", "on"}) ? 1 : 0;
    return malformed_unless(value == 1 || is_one_of({"f", "false", "0", "n", "no", "off"}));
}

/// Up to seven digits, perhaps with a point and up to eight more. A double holds those and their power of ten exactly,
/// so one division rounds rightly.
[[gnu::always_inline]] inline bool parse_short_decimal(std::string_view text, double& value) {
    static constexpr std::array<double, 9> powers = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
    constexpr std::uint64_t digit_bits = 0x1010101010101010;  // Every digit has this bit, and a point lacks it.
    const bool is_negative = take_sign(text);
    if (text.size() - 1 >= 16) {
        return false;
    }
    std::uint64_t word;
    std::memcpy(&word, text.begin(), sizeof(word));
    const std::size_t point = std::min<std::size_t>(std::countr_zero(~word & digit_bits) / 8, text.size());
    const std::size_t places = point < text.size() ? text.size() - point - 1 : 0;
    if (point == 0 || point > 7 || places > 8 || (point < text.size() && text[point] != '.')) {
        return false;
    }
    std::uint64_t non_digits = 0;
    const auto whole = static_cast<std::int32_t>(read_digits(text.begin(), point, non_digits));
    const auto fraction = static_cast<std::int32_t>(places > 0 ? read_digits(&text[point + 1], places, non_digits) : 0);
    value = (whole * powers[places] + fraction) / powers[places] * (is_negative ? -1 : 1);
    return non_digits == 0;
}

template <typename T>
TextVerdict parse_float(std::string_view text, T& value) {
    if constexpr (std::is_same_v<T, double>) {
        if (parse_short_decimal(text, value)) {
            return TextVerdict::good;
        }
    }
    text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
    const auto [end, failure] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
    if (failure == std::errc::invalid_argument || end != text.data() + text.size()) {
        return TextVerdict::malformed;
    }
    return out_of_range_unless(!std::isinf(value) || is_ascii_letter(text.back()));
}

/// Digits past the scale are dropped, as in ClickHouse. PostgreSQL's `numeric(p, s)` rounds them.
template <typename T>
TextVerdict parse_decimal(std::string_view text, const Type& type, T& value) {
    const bool is_negative = take_sign(text);
    const std::string_view mantissa(text.begin(), std::ranges::find(text, 'e', [](char c) { return ascii_lower(c); }));
    std::int16_t exponent = 0;
    if (mantissa.size() < text.size() &&
        parse_integer(text.substr(mantissa.size() + 1), exponent) != TextVerdict::good) {
        return TextVerdict::malformed;
    }
    const std::size_t point = std::ranges::find(mantissa, '.') - mantissa.begin();
    std::int64_t digits_wanted = static_cast<std::int64_t>(point + type.scale()) + exponent;
    const auto too_many_digits = static_cast<T>(power_of_ten(type.precision() - 1));
    bool fits = true;
    bool rounds_up = false;
    const auto append_digit = [&](int digit) {
        fits = fits && value < too_many_digits;
        value = fits ? value * 10 + digit : value;
    };
    value = 0;
    for (std::size_t i = 0; i < mantissa.size(); ++i) {
        if (i != point && !is_ascii_digit(mantissa[i])) {
            return TextVerdict::malformed;
        }
        rounds_up = rounds_up || (i != point && digits_wanted == 0 && mantissa[i] >= '5');
        if (i != point && digits_wanted-- > 0) {
            append_digit(mantissa[i] - '0');
        }
    }
    for (; digits_wanted > 0 && fits && value != 0; --digits_wanted) {
        append_digit(0);
    }
    if (rounds_up && type.has_flavour()) {
        ++value;
        fits = fits && value / 10 < too_many_digits;
    }
    value = is_negative ? -value : value;
    return mantissa.empty() || mantissa == "." ? TextVerdict::malformed : out_of_range_unless(fits);
}

/// A name, or else a number that has one.
template <typename T>
TextVerdict parse_enum(std::string_view text, const Type& type, T& value) {
    if (const std::optional<std::int16_t> number = type.enum_number(text)) {
        value = static_cast<T>(*number);
        return TextVerdict::good;
    }
    return malformed_unless(type.declared_name() == nullptr && parse_integer(text, value) == TextVerdict::good &&
                            type.enum_name(value));
}

TextVerdict parse_uuid(std::string_view text, UInt128& value) {
    if (text.starts_with('{') && text.ends_with('}')) {
        text = text.substr(1, text.size() - 2);
    }
    std::size_t digits = 0;
    for (std::size_t i = 0; i < text.size(); ++i, ++digits) {
        i += text[i] == '-' && digits > 0 && digits % 4 == 0 && i + 1 < text.size() ? 1 : 0;
        if (hex_digit_value(text[i]) < 0) {
            return TextVerdict::malformed;
        }
        value = value << 4 | hex_digit_value(text[i]);
    }
    return malformed_unless(digits == 32);
}

/// IPv4 for 32 bits and IPv6 for 128. The mask of a single host, which PostgreSQL's clients may add, is allowed.
template <typename T>
TextVerdict parse_address(std::string_view text, T& value) {
    if (const std::string_view host_mask = sizeof(T) == 4 ? "/32" : "/128"; text.ends_with(host_mask)) {
        text.remove_suffix(host_mask.size());
    }
    std::array<char, INET6_ADDRSTRLEN> terminated{};
    std::array<char, sizeof(T)> bytes{};
    const bool is_whole =
        text.copy(terminated.data(), terminated.size() - 1) == text.size() && text.find('\0') == std::string_view::npos;
    const bool is_address = inet_pton(sizeof(T) == 4 ? AF_INET : AF_INET6, terminated.data(), bytes.data()) == 1;
    std::ranges::reverse(bytes);
    value = std::bit_cast<T>(bytes);
    return malformed_unless(is_whole && is_address);
}

TextVerdict parse_ipv6(std::string_view text, UInt128& value) {
    if (std::uint32_t ipv4 = 0; parse_address(text, ipv4) == TextVerdict::good) {
        value = UInt128{0xFFFF} << 32 | ipv4;
        return TextVerdict::good;
    }
    return parse_address(text, value);
}

/// PostgreSQL's date reaches further than a Date32.
template <typename T, int FirstYear = 1900, int LastYear = 2299>
TextVerdict parse_days(std::string_view text, T& value) {
    constexpr std::int32_t first = std::is_signed_v<T> ? days_from_civil({FirstYear, 1, 1}) : 0;
    constexpr std::int32_t last = std::is_signed_v<T> ? days_from_civil({LastYear, 12, 31}) : 65'535;
    const std::optional<std::int32_t> usual = read_iso_date(text);
    std::int32_t days = usual.value_or(0);
    const TextVerdict verdict = usual ? TextVerdict::good : parse_date(text, days);
    value = static_cast<T>(days);
    return verdict == TextVerdict::good ? out_of_range_unless(days >= first && days <= last) : verdict;
}

/// A whole date in any common form, unless the order of its day and month is open.
[[gnu::noinline]] bool parse_loose_ticks(std::string_view text, unsigned scale, const TimeZone& zone,
                                         std::int64_t& ticks) {
    const std::optional<ReadTime> time = read_loose_time(text, DayOrder::day_first, std::nullopt);
    const std::optional<ReadTime> other = time ? read_loose_time(text, DayOrder::month_first, std::nullopt) : time;
    if (!other || other->local != time->local || !range_of(Physical::i64)->contains(time->ticks(scale, zone))) {
        return false;
    }
    ticks = static_cast<std::int64_t>(time->ticks(scale, zone));
    return true;
}

template <typename T>
TextVerdict parse_ticks(std::string_view text, const Type& type, const TimeZone& zone, bool is_loose, T& value) {
    const TimeZone* own_zone = type.zone() != nullptr ? type.zone() : &zone;
    std::int64_t ticks = 0;
    TextVerdict verdict = parse_instant(text, type.scale(), type.is_timestamp() ? nullptr : own_zone, ticks);
    if (verdict != TextVerdict::good && is_loose && !type.is_timestamp() &&
        parse_loose_ticks(text, type.scale(), *own_zone, ticks)) {
        verdict = TextVerdict::good;
    }
    ticks = type.time_precision() ? rounded_to_precision(ticks, type) : ticks;
    value = static_cast<T>(ticks);
    return verdict == TextVerdict::good ? out_of_range_unless(value == ticks) : verdict;
}

/// A DateTime in its usual spelling. False for all else, which is left to `parse_ticks`.
[[gnu::always_inline]] inline bool parse_usual_seconds(std::string_view text, const TimeZone& zone,
                                                       std::uint32_t& value) {
    const std::optional<std::int64_t> local = read_iso_time(text);
    const std::int64_t instant = local ? zone.from_local(*local) : -1;
    value = static_cast<std::uint32_t>(instant);
    return value == instant;
}

TextVerdict parse_packed_interval(std::string_view text, Int128& value) {
    const std::optional<Interval> interval = parse_interval(text);
    value = interval ? interval->pack() : 0;
    return malformed_unless(interval.has_value());
}

/// A number, or the name of an object.
TextVerdict parse_object_id(std::string_view text, const ObjectNames& names, std::uint32_t& value) {
    if (parse_integer(text, value) != TextVerdict::good) {
        value = text == "-" ? 0 : names.oid_of(text);
    }
    return TextVerdict::good;
}

/// `\xff`, or bytes as they are but for `\\` and `\377`.
TextVerdict parse_bytea(std::string_view text, std::string& bytes) {
    if (text.starts_with("\\x")) {
        for (std::size_t i = 2; i + 1 < text.size(); i += 2) {
            if (hex_digit_value(text[i]) < 0 || hex_digit_value(text[i + 1]) < 0) {
                return TextVerdict::malformed;
            }
            bytes += static_cast<char>(hex_digit_value(text[i]) * 16 + hex_digit_value(text[i + 1]));
        }
        return malformed_unless(text.size() % 2 == 0);
    }
    for (std::size_t i = 0; i < text.size(); ++i) {
        const std::string_view octal = text.substr(i + 1, 3);
        if (text[i] != '\\' || octal.starts_with('\\')) {
            bytes += text[i];
            i += text[i] == '\\' ? 1 : 0;
        } else if (octal.size() == 3 && octal[0] <= '3' && octal.find_first_not_of("01234567") > 2) {
            bytes += static_cast<char>((octal[0] - '0') * 64 + (octal[1] - '0') * 8 + (octal[2] - '0'));
            i += 3;
        } else {
            return TextVerdict::malformed;
        }
    }
    return TextVerdict::good;
}

/// FixedString, bytea and aggregate states.
ParsedValues parse_strings(const Vector& texts, const Type& type) {
    ParsedValues parsed;
    VectorBuilder values(type);
    std::string bytes;
    for (std::uint32_t row = 0; row < texts.size(); ++row) {
        const std::string_view text = texts.is_null(row) ? "" : texts.string_at(row);
        TextVerdict verdict = out_of_range_unless(text.size() <= type.fixed_length());
        if (type.id() == TypeId::aggregate_function && !text.starts_with("\\x")) {
            bytes = text;
            verdict = TextVerdict::good;
        } else if (type.id() != TypeId::fixed_string) {
            bytes.clear();
            verdict = parse_bytea(text, bytes);
        } else {
            bytes.assign(text).resize(type.fixed_length(), '\0');
        }
        if (verdict != TextVerdict::good) {
            parsed.bad_rows.push_back({row, verdict});
        }
        values.append_string(bytes);
    }
    parsed.values = values.finish();
    return parsed;
}

struct ColumnParser {
    const Vector& texts;
    const Type& type;
    bool allow_spaces;

    template <typename T, typename Parse>
    ParsedValues run(Parse parse) const {
        ParsedValues parsed{Vector::allocate(type, texts.size())};
        T* __restrict values = parsed.values.mutable_values<T>();
        const std::span strings(texts.values<std::string_view>(), texts.size());
        const std::uint8_t* nulls = texts.nulls();
        const T fallback = type.is_enum() ? type.enum_entries().front().number : 0;
        for (std::uint32_t row = 0; row < strings.size(); ++row) {
            T value = fallback;
            if (nulls == nullptr || nulls[row] == 0) {
                if (const TextVerdict verdict = parse(strings[row], value); verdict != TextVerdict::good) [[unlikely]] {
                    value = try_again(row, verdict, parse, parsed, fallback);
                }
            }
            values[row] = value;
        }
        return parsed;
    }

    template <typename T, typename Parse>
    [[gnu::noinline]] T try_again(std::uint32_t row, TextVerdict verdict, Parse parse, ParsedValues& parsed,
                                  T fallback) const {
        T value{};
        verdict = allow_spaces ? parse(trim_spaces(texts.string_at(row)), value) : verdict;
        if (verdict == TextVerdict::good) {
            return value;
        }
        parsed.bad_rows.push_back({row, verdict});
        return fallback;
    }
};

Error describe(std::string_view text, const Type& type, TextVerdict verdict) {
    const bool is_time =
        type.is_date() || type.is_date_time() || type.id() == TypeId::time || type.id() == TypeId::postgres_interval;
    if (verdict == TextVerdict::malformed) {
        return {is_time ? SqlState::invalid_datetime_format : SqlState::invalid_text_representation,
                "invalid input syntax for type {}: {}", type.bare().name(), quote_for_message(text)};
    }
    if (type.is_string()) {
        return {SqlState::string_data_right_truncation, "value {} is too long for type {}", quote_for_message(text),
                type.bare().name()};
    }
    return {is_time ? SqlState::datetime_field_overflow : SqlState::numeric_value_out_of_range,
            "value {} is out of range for type {}", quote_for_message(text), type.bare().name()};
}

Vector replace_by_defaults(const ParsedValues& parsed) {
    const Vector& values = parsed.values;
    CountedVector<std::uint32_t> rows(values.size());
    std::iota(rows.begin(), rows.end(), 0);
    for (const BadRow bad : parsed.bad_rows) {
        rows[bad.row] = values.size();
    }
    return concatenate(values.type(), std::array{values, Vector::defaults(values.type(), 1)}).take(rows);
}

Buffer nulls_and_bad_rows(const Vector& texts, std::span<const BadRow> bad_rows) {
    Buffer nulls(texts.size());
    for (std::size_t row = 0; row < texts.size(); ++row) {
        nulls.as<std::uint8_t>()[row] = texts.is_null(row) ? 1 : 0;
    }
    for (const BadRow bad : bad_rows) {
        nulls.as<std::uint8_t>()[bad.row] = 1;
    }
    return nulls;
}

}  // namespace

ParsedValues parse_values(const Vector& texts, const Type& nullable_type, const TimeZone& zone, bool allow_spaces) {
    const Type type = nullable_type.nullable(false);
    const ColumnParser parser{texts, type, allow_spaces};
    const auto decimal = [&](std::string_view text, auto& value) { return parse_decimal(text, type, value); };
    const auto enumerator = [&](std::string_view text, auto& value) { return parse_enum(text, type, value); };
    const auto ticks = [&](std::string_view text, auto& value) {
        return parse_ticks(text, type, zone, allow_spaces, value);
    };
    if (const ObjectNames* names = type.object_names()) {
        return parser.run<std::uint32_t>(
            [&](std::string_view text, auto& oid) { return parse_object_id(text, *names, oid); });
    }
    switch (type.id()) {
        case TypeId::nothing: return parser.run<std::uint8_t>([](auto, auto&) { return TextVerdict::malformed; });
        case TypeId::boolean: return parser.run<std::uint8_t>(parse_boolean);
        case TypeId::float32: return parser.run<float>(parse_float<float>);
        case TypeId::float64: return parser.run<double>(parse_float<double>);
        case TypeId::decimal:
            return type.physical() == Physical::i64 ? parser.run<std::int64_t>(decimal) : parser.run<Int128>(decimal);
        case TypeId::numeric:
        case TypeId::inet:
        case TypeId::string: return parse_postgres_strings(texts, type);
        case TypeId::time:
            return parser.run<std::int64_t>([&](std::string_view text, std::int64_t& time) {
                const TextVerdict verdict = parse_time_of_day(text, time);
                time = rounded_to_precision(time, type);
                return verdict;
            });
        case TypeId::postgres_interval: return parser.run<Int128>(parse_packed_interval);
        case TypeId::aggregate_function:
        case TypeId::fixed_string:
        case TypeId::bytea: return parse_strings(texts, type);
        case TypeId::enum8: return parser.run<std::int8_t>(enumerator);
        case TypeId::enum16: return parser.run<std::int16_t>(enumerator);
        case TypeId::int128: return parser.run<Int128>(parse_wide_integer<Int128>);
        case TypeId::uint128: return parser.run<UInt128>(parse_wide_integer<UInt128>);
        case TypeId::uuid: return parser.run<UInt128>(parse_uuid);
        case TypeId::ipv4: return parser.run<std::uint32_t>(parse_address<std::uint32_t>);
        case TypeId::ipv6: return parser.run<UInt128>(parse_ipv6);
        case TypeId::date: return parser.run<std::uint16_t>(parse_days<std::uint16_t>);
        case TypeId::date32:
            return type.has_flavour() ? parser.run<std::int32_t>(parse_days<std::int32_t, 1, 9999>)
                                      : parser.run<std::int32_t>(parse_days<std::int32_t>);
        case TypeId::date_time: {
            const TimeZone& own_zone = type.zone() != nullptr ? *type.zone() : zone;
            return parser.run<std::uint32_t>([&](std::string_view text, std::uint32_t& value) {
                return parse_usual_seconds(text, own_zone, value) ? TextVerdict::good : ticks(text, value);
            });
        }
        case TypeId::date_time64: return parser.run<std::int64_t>(ticks);
        case TypeId::array:
        case TypeId::tuple:
        case TypeId::map: return parse_nested(texts, type, zone);
        default:
            return visit_integer(type.physical(), [&]<typename T>() {
                return parser.run<T>([](std::string_view text, T& value) { return parse_integer(text, value); });
            });
    }
}

Vector from_text(const Vector& texts, const Type& type, const TextOptions& options, OnBadText on_bad) {
    if (texts.is_constant() && texts.size() > 0) {
        return from_text(texts.slice(0, 1).flatten(), type, options, on_bad).repeat(0, texts.size());
    }
    if (!texts.is_flat()) {
        return from_text(texts.flatten(), type, options, on_bad);
    }
    ParsedValues parsed = parse_values(texts, type, *options.zone, on_bad == OnBadText::fail);
    Buffer nulls = texts.null_buffer();
    if (!parsed.bad_rows.empty()) {
        if (on_bad == OnBadText::fail) {
            const BadRow first = std::ranges::min(parsed.bad_rows, {}, &BadRow::row);
            throw BadValue(describe(texts.string_at(first.row), type, first.verdict), first.row);
        }
        if (on_bad == OnBadText::give_null) {
            nulls = nulls_and_bad_rows(texts, parsed.bad_rows);
        } else {
            parsed.values = replace_by_defaults(parsed);
        }
    }
    const bool is_nullable = type.is_nullable() || texts.type().is_nullable() || on_bad == OnBadText::give_null;
    return is_nullable ? parsed.values.with_nulls(std::move(nulls)) : std::move(parsed.values);
}

}  // namespace howdah
