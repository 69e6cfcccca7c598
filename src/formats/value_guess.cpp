#include "formats/value_guess.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "core/ascii.h"
#include "core/iso_time.h"
#include "formats/byte_search.h"

namespace howdah {
namespace {

using Text = std::string_view;

/// A Float64 gives back every number of so many digits.
constexpr std::size_t float_digits = 15;
constexpr std::int64_t decimal_digits = 38;

struct NumberParts {
    bool is_negative = false;
    Text whole;
    Text fraction;
    bool has_point = false;
    Text exponent_text;  // After the `e`.
    std::int16_t exponent = 0;
};

Text take_digits(Text& rest) {
    const Text digits(rest.begin(), find_byte(rest.begin(), rest.end(), [](Bytes32 b) { return b < '0' || b > '9'; }));
    rest.remove_prefix(digits.size());
    return digits;
}

bool take(Text& rest, char wanted) {
    const bool is_there = !rest.empty() && ascii_lower(rest[0]) == wanted;
    rest.remove_prefix(is_there ? 1 : 0);
    return is_there;
}

/// A leading zero or a plus belongs to a code, such as a postcode or a telephone number.
std::optional<NumberParts> parts_of(Text rest) {
    NumberParts parts{.is_negative = take(rest, '-'), .whole = take_digits(rest), .has_point = take(rest, '.')};
    parts.fraction = take_digits(rest);
    if (take(rest, 'e')) {
        parts.exponent_text = rest;
        take(rest, '+');
        const auto [end, failure] = std::from_chars(rest.begin(), rest.end(), parts.exponent);
        rest = failure == std::errc() ? Text(end, rest.end()) : "e";
    }
    const bool is_number = rest.empty() && !(parts.has_point ? parts.fraction : parts.whole).empty() &&
                           (parts.whole.size() < 2 || parts.whole[0] != '0');
    return is_number ? std::optional(parts) : std::nullopt;
}

bool has_exponent(Text text) {
    const std::optional<NumberParts> parts = parts_of(text);
    return parts && !parts->exponent_text.empty();
}

bool survives_float64(Text text, const NumberParts& parts) {
    constexpr std::uint64_t most_significand = 100'000'000'000'000'000;
    if (parts.whole.size() + parts.fraction.size() <= float_digits && std::abs(parts.exponent) < 280) {
        return true;
    }
    const Text fraction = parts.fraction.substr(0, parts.fraction.find_last_not_of('0') + 1);
    const Text whole = fraction.empty() ? parts.whole.substr(0, parts.whole.find_last_not_of('0') + 1) : parts.whole;
    std::uint64_t significand = 0;
    for (const Text digits : {whole, fraction}) {
        for (const char digit : digits) {
            significand = std::min(significand * 10 + (digit - '0'), most_significand);
        }
    }
    double value = 0;
    fast_float::from_chars(text.begin(), text.end(), value);
    return significand == 0 ||
           (std::isfinite(value) && fmt::detail::dragonbox::to_decimal(std::abs(value)).significand == significand);
}

template <typename Integer>
bool fits(Text text) {
    Integer number = 0;
    return std::from_chars(text.begin(), text.end(), number).ec == std::errc();
}

bool is_one_of(Text text, std::initializer_list<Text> words) {
    return std::ranges::any_of(words, [&](Text word) { return equal_ignoring_case(text, word); });
}

bool is_skipped(std::int64_t local, const TimeZone& zone) {
    return zone.to_local(zone.from_local(local)) != local;
}

/// Whether the zone's clocks skip a time, in either order of day and month that it may yet be read in.
bool may_be_skipped(Text text, const SpelledTime& spelled, const GuessRules& rules) {
    if (rules.zone->is_utc() || spelled.time.offset) {
        return false;
    }
    const std::optional<SpelledTime> swapped = spelled.is_ambiguous && !rules.spelling.day_order
                                                   ? read_spelled_time(text, DayOrder::month_first)
                                                   : std::nullopt;
    return is_skipped(spelled.time.local, *rules.zone) || (swapped && is_skipped(swapped->time.local, *rules.zone));
}

std::string padded(Text text) {
    return std::string(text).append(padding_bytes, '\0');
}

}  // namespace

GuessRules GuessRules::of(const FormatOptions& options) {
    constexpr Text exponents = "input_format_try_infer_exponent_floats";
    return {.spelling = Spelling::of(options),
            .zone = options.zone,
            .infers_dates = options.is_on("input_format_try_infer_dates"),
            .infers_times = options.is_on("input_format_try_infer_datetimes"),
            .infers_integers = options.is_on("input_format_try_infer_integers"),
            .infers_exponents = options.is_given(exponents) ? options.is_on(exponents) : options.is_file(),
            .is_file = options.is_file()};
}

void ValueGuess::see_field(Text text, const GuessRules& rules) {
    if (rules.spelling.decimal_separator != 0 || !see_short_number(text)) {
        see_other_field(text, rules);
    } else if (has(real) && rules.is_file && versions_.is_possible()) {
        versions_.see(text);
    }
}

[[gnu::noinline]] void ValueGuess::see_other_field(Text text, const GuessRules& rules) {
    if (const char separator = rules.spelling.decimal_separator; separator != 0) [[unlikely]] {
        const std::optional<std::string> number = plain_number(text, separator);
        const bool has_foreign_point = separator == ',' && text.find('.') != Text::npos;
        if (number ? !see_word(Text(padded(*number)).substr(0, number->size()))
                   : has_foreign_point || !see_word(text)) {
            see_string(text, rules);
        }
        return;
    }
    if (see_time(text, rules) || ((rules.infers_exponents || !has_exponent(text)) && see_word(text))) {
        return;
    }
    if (rules.is_file && text.find(',') != Text::npos && (plain_number(text, ',') || plain_number(text, '.'))) {
        kinds_ |= with_comma;
        first_ambiguous_ = first_ambiguous_ ? first_ambiguous_ : Example{std::string(text), rules.current_line()};
        return;
    }
    see_string(text, rules);
}

void ValueGuess::see_string(Text text, const GuessRules& rules) {
    if (is_settled() || see_time(text, rules)) {
        return;
    }
    kinds_ |= other_text;
    ++texts_;
    if (!first_text_) {
        first_text_ = Example{std::string(text.substr(0, 200)), rules.current_line()};
    }
}

bool ValueGuess::see_word(Text text) {
    if (see_short_number(text) || see_number(text)) {
        return true;
    }
    const unsigned kind = is_one_of(text, {"true", "false"})                                 ? boolean
                          : is_one_of(text, {"nan", "inf", "-inf", "infinity", "-infinity"}) ? not_finite
                                                                                             : 0;
    kinds_ |= kind;
    values_ += kind != 0 ? 1 : 0;
    return kind != 0;
}

bool ValueGuess::see_integers(std::span<const std::int64_t> integers) {
    std::int64_t least = 0;
    std::int64_t greatest = 0;
    for (const std::int64_t number : integers) {
        least = std::min(least, number);
        greatest = std::max(greatest, number);
    }
    const std::size_t digits = std::max(std::to_string(least).size() - 1, std::to_string(greatest).size());
    if (integers.empty() || digits > float_digits) {
        return false;
    }
    kinds_ |= integer | (least < 0 ? negative : 0);
    whole_digits_ = std::max<std::int64_t>(whole_digits_, digits);
    values_ += integers.size();
    return true;
}

/// Most numbers are a few digits, perhaps with a minus and a point. This tells them with hardly a branch.
[[gnu::always_inline]] inline bool ValueGuess::see_short_number(Text text) {
    if (text.size() - 1 >= float_digits) {
        return false;
    }
    const unsigned signs = text[0] == '-' ? 1 : 0;
    const char* digits = text.begin() + signs;
    const unsigned size = text.size() - signs;
    const std::uint32_t others =
        mark_32_bytes(digits, [](Bytes32 b) { return b < '0' || b > '9'; }) & ((1U << size) - 1);
    const unsigned whole = std::countr_zero(others | 1U << size);
    const bool is_real = (others == 1U << whole) & (digits[whole] == '.') & (whole + 1 < size);
    if (!(((others == 0) & (size > 0)) | is_real) | ((digits[0] == '0') & (whole > 1))) {
        return false;
    }
    kinds_ |= (is_real ? real : integer) | signs * negative;
    whole_digits_ = std::max<std::int64_t>(whole_digits_, whole);
    fraction_digits_ = std::max(fraction_digits_, std::int64_t{size} - whole - 1);
    ++values_;
    return true;
}

bool ValueGuess::see_number(Text text) {
    const std::optional<NumberParts> parts = parts_of(text);
    if (!parts) {
        return false;
    }
    if (parts->has_point || !parts->exponent_text.empty()) {
        kinds_ |= parts->has_point || !is_ascii_digit(parts->exponent_text[0]) ? real : bare_exponent;
    } else if (parts->whole.size() < 19 || fits<std::int64_t>(text)) {
        kinds_ |= integer;
    } else {
        kinds_ |= integer | beyond_int64 | (fits<std::uint64_t>(text) ? 0 : beyond_uint64);
    }
    kinds_ |= (parts->is_negative ? negative : 0) |
              (has(beyond_float64) || survives_float64(text, *parts) ? 0 : beyond_float64);
    whole_digits_ = std::max(whole_digits_, std::ssize(parts->whole) + parts->exponent);
    fraction_digits_ = std::max(fraction_digits_, std::ssize(parts->fraction) - parts->exponent);
    ++values_;
    return true;
}

bool ValueGuess::see_time(Text text, const GuessRules& rules) {
    std::int64_t seconds = 0;
    if (const std::optional<std::int32_t> days = read_iso_date(text)) {
        seconds = *days * seconds_per_day;
        kinds_ |= date | (is_skipped(seconds, *rules.zone) ? lacks_midnight : 0);
    } else if (const auto local = read_iso_time(text); local && !is_skipped(*local, *rules.zone)) {
        seconds = *local;
        kinds_ |= time;
    } else if (const auto spelled = read_spelled_time(text, rules.spelling.day_order.value_or(DayOrder::day_first))) {
        const bool is_iso = text[4] == '-' || text[4] == '/';
        const bool is_in_gap = may_be_skipped(text, *spelled, rules);
        if ((!rules.is_file && !is_iso) || (spelled->has_clock ? is_in_gap : spelled->time.offset.has_value())) {
            return false;
        }
        kinds_ |= (spelled->has_clock ? time : date) | (is_in_gap ? lacks_midnight : 0);
        kinds_ |= !spelled->proven_order ? 0 : spelled->proven_order == DayOrder::day_first ? day_first : month_first;
        fraction_digits_ = std::max<std::int64_t>(fraction_digits_, spelled->fraction_digits);
        seconds = spelled->time.local - spelled->time.offset.value_or(0);
        if (spelled->is_ambiguous && !first_ambiguous_) {
            first_ambiguous_ = Example{std::string(text), rules.current_line()};
        }
    } else {
        return false;
    }
    earliest_ = std::min(earliest_, seconds);
    latest_ = std::max(latest_, seconds);
    ++values_;
    return true;
}

void ValueGuess::merge(const ValueGuess& later) {
    kinds_ |= later.kinds_;
    values_ += later.values_;
    texts_ += later.texts_;
    versions_.merge(later.versions_);
    whole_digits_ = std::max(whole_digits_, later.whole_digits_);
    fraction_digits_ = std::max(fraction_digits_, later.fraction_digits_);
    earliest_ = std::min(earliest_, later.earliest_);
    latest_ = std::max(latest_, later.latest_);
    first_text_ = first_text_ ? first_text_ : later.first_text_;
    first_ambiguous_ = first_ambiguous_ ? first_ambiguous_ : later.first_ambiguous_;
}

Type ValueGuess::type(const GuessRules& rules) const {
    if (has_only(boolean)) {
        return TypeId::boolean;
    }
    if (has_only(rules.is_file ? numbers : numbers | boolean)) {
        return number_type(rules);
    }
    return has_only(times) ? time_type(rules) : TypeId::string;
}

Type ValueGuess::number_type(const GuessRules& rules) const {
    if (has(with_comma) || !has(integer | real) || (has(bare_exponent) && !has(real)) || clashing_versions()) {
        return TypeId::string;
    }
    const bool is_huge_float = !rules.is_file && has(beyond_uint64) && !has(beyond_float64);
    if (!has(real | not_finite) && rules.infers_integers && !is_huge_float) {
        return !has(beyond_int64)                ? TypeId::int64
               : !has(negative | beyond_uint64)  ? TypeId::uint64
               : whole_digits_ <= decimal_digits ? TypeId::int128
                                                 : TypeId::string;
    }
    if (!has(beyond_float64)) {
        return TypeId::float64;
    }
    const bool fits_decimal = !has(not_finite | boolean) && whole_digits_ + fraction_digits_ <= decimal_digits;
    return fits_decimal ? Type::decimal(decimal_digits, fraction_digits_) : TypeId::string;
}

Type ValueGuess::time_type(const GuessRules& rules) const {
    const auto is_within = [&](int first_year, int end_year) {
        return earliest_ >= days_from_civil({first_year, 1, 1}) * seconds_per_day &&
               latest_ < days_from_civil({end_year, 1, 1}) * seconds_per_day;
    };
    if ((has(date) && !rules.infers_dates) || (has(time) && !rules.infers_times) || !is_within(1900, 2300) ||
        (has(day_first) && has(month_first)) || (has(time) && has(lacks_midnight)) || fraction_digits_ > 9) {
        return TypeId::string;
    }
    if (!has(time)) {
        return is_within(1970, 2149) ? TypeId::date : TypeId::date32;
    }
    if (fraction_digits_ == 0 && is_within(1970, 2106)) {
        return TypeId::date_time;
    }
    const unsigned scale = rules.is_file ? (fraction_digits_ + 2) / 3 * 3 : 9;
    return scale < 9 || is_within(1900, 2262) ? Type::date_time64(scale) : TypeId::string;
}

std::optional<Example> ValueGuess::stray_text() const {
    return values_ >= texts_ ? first_text_ : std::nullopt;
}

std::optional<std::string> ValueGuess::clashing_versions() const {
    return has_only(integer | real) ? versions_.clash() : std::nullopt;
}

std::optional<Example> ValueGuess::comma_number() const {
    return has_only(numbers) ? first_ambiguous_ : std::nullopt;
}

std::optional<Example> ValueGuess::ambiguous_date() const {
    return has_only(times) ? first_ambiguous_ : std::nullopt;
}

std::optional<DayOrder> ValueGuess::proven_order() const {
    if (!has_only(times) || has(day_first) == has(month_first)) {
        return std::nullopt;
    }
    return has(day_first) ? DayOrder::day_first : DayOrder::month_first;
}

bool is_only_text(Text field) {
    ValueGuess guess;
    guess.see_field(Text(padded(field)).substr(0, field.size()), {.is_file = true, .current_line = [] { return 0; }});
    const bool is_digits = field.find_first_not_of("0123456789") == Text::npos;
    return guess.has_text() && !is_digits;
}

}  // namespace howdah
