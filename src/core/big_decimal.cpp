#include "core/big_decimal.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/ascii.h"
#include "core/bytes.h"
#include "core/error.h"

namespace howdah {
namespace {

constexpr int least_significant_digits = 16;
constexpr int max_quotient_scale = 1000;
constexpr int group_places = 4;
constexpr double infinity = std::numeric_limits<double>::infinity();

// The stored form is a Tag; for a number other than zero, its magnitude plus `magnitude_bias` in two bytes, its digits
// without the zeros at their end, and a zero byte, all inverted if it is negative; and last its scale in two bytes.
enum class Tag : char { minus_infinity = 1, negative, zero, positive, plus_infinity, not_a_number };
constexpr int magnitude_bias = 0x8000;
constexpr std::size_t field_bytes = 2;

void append_field(std::string& bytes, int field) {
    bytes += static_cast<char>(field >> 8);
    bytes += static_cast<char>(field);
}

int read_field(std::string_view bytes) {
    return static_cast<unsigned char>(bytes[0]) << 8 | static_cast<unsigned char>(bytes[1]);
}

void invert(std::string& bytes) {
    std::ranges::transform(bytes, bytes.begin(), [](char byte) { return static_cast<char>(~byte); });
}

[[noreturn]] void fail_overflow() {
    throw Error(SqlState::numeric_value_out_of_range, "value overflows numeric format")
        .with_detail("A numeric has at most {} digits on either side of the point.", BigDecimal::max_digits);
}

mpz_class ten_to(int exponent) {
    mpz_class power;
    mpz_ui_pow_ui(power.get_mpz_t(), 10, exponent);
    return power;
}

std::string digits_of(const mpz_class& number) {
    return mpz_class(abs(number)).get_str();
}

mpz_class quotient_of(const mpz_class& dividend, const mpz_class& divisor, BigDecimal::Rounding rounding) {
    using enum BigDecimal::Rounding;
    const mpz_class quotient = dividend / divisor;
    const mpz_class rest = dividend - quotient * divisor;
    const int side = sgn(rest) * sgn(divisor);
    const bool goes_outward =
        rounding == half_away_from_zero ? abs(rest) * 2 >= abs(divisor) : rounding == (side < 0 ? down : up);
    return quotient + (goes_outward ? side : 0);
}

bool are_digits(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, is_ascii_digit);
}

/// Removes a leading sign, and gives it as 1 or -1.
int take_sign(std::string_view& text) {
    const int sign = text.starts_with('-') ? -1 : 1;
    text.remove_prefix(sign < 0 || text.starts_with('+') ? 1 : 0);
    return sign;
}

std::optional<int> parse_exponent(std::string_view text) {
    const int sign = take_sign(text);
    int exponent = 0;
    if (!are_digits(text)) {
        return std::nullopt;
    }
    if (std::from_chars(text.begin(), text.end(), exponent).ec != std::errc() ||
        exponent > 2 * BigDecimal::max_digits) {
        fail_overflow();
    }
    return sign * exponent;
}

}  // namespace

struct BigDecimal::LeadingGroup {
    int weight = 0;
    int value = 0;
};

BigDecimal::BigDecimal(mpz_class digits, int scale) : digits_(std::move(digits)), scale_(std::max(scale, 0)) {
    if (scale < 0) {
        digits_ *= ten_to(-scale);
    }
    // The quick count may be one too high.
    const bool may_be_long = std::cmp_greater(mpz_sizeinbase(digits_.get_mpz_t(), 10), max_digits + scale_);
    if (scale_ > max_digits || (may_be_long && magnitude() > max_digits)) {
        fail_overflow();
    }
}

BigDecimal BigDecimal::special(double value) {
    BigDecimal number;
    number.special_ = std::isfinite(value) ? 0 : value;
    return number;
}

BigDecimal BigDecimal::of(Int128 digits, unsigned scale) {
    const mpz_class high = static_cast<std::int64_t>(digits >> 64);
    return {(high << 64) + static_cast<std::uint64_t>(digits), static_cast<int>(scale)};
}

std::optional<BigDecimal> BigDecimal::parse(std::string_view text) {
    if (equal_ignoring_case(text, "NaN")) {
        return special(std::nan(""));
    }
    const int sign = take_sign(text);
    if (equal_ignoring_case(text, "Infinity") || equal_ignoring_case(text, "inf")) {
        return special(sign * infinity);
    }
    std::string digits(text.substr(0, text.find_first_of("eE")));
    const std::optional<int> exponent =
        digits.size() < text.size() ? parse_exponent(text.substr(digits.size() + 1)) : 0;
    const std::size_t point = std::min(digits.find('.'), digits.size());
    digits.erase(point, 1);
    if (!exponent || !are_digits(digits)) {
        return std::nullopt;
    }
    if (digits.size() > std::size_t{2} * max_digits) {
        fail_overflow();
    }
    return BigDecimal(mpz_class(digits, 10) * sign, static_cast<int>(digits.size() - point) - *exponent);
}

std::string BigDecimal::text() const {
    if (!is_finite()) {
        return std::isnan(special_) ? "NaN" : (special_ < 0 ? "-Infinity" : "Infinity");
    }
    std::string text = digits_of(digits_);
    if (scale_ > 0) {
        text.insert(0, std::max<std::ptrdiff_t>(scale_ + 1 - std::ssize(text), 0), '0');
        text.insert(text.size() - scale_, ".");
    }
    return sign() < 0 ? "-" + text : text;
}

std::string BigDecimal::pack() const {
    Tag tag = sign() == 0 ? Tag::zero : (sign() < 0 ? Tag::negative : Tag::positive);
    std::string packed;
    if (!is_finite()) {
        tag = std::isnan(special_) ? Tag::not_a_number : (special_ < 0 ? Tag::minus_infinity : Tag::plus_infinity);
    } else if (tag != Tag::zero) {
        const std::string digits = digits_of(digits_);
        append_field(packed, static_cast<int>(digits.size()) - scale_ + magnitude_bias);
        packed.append(digits, 0, digits.find_last_not_of('0') + 1) += '\0';
    }
    if (tag == Tag::negative) {
        invert(packed);
    }
    packed.insert(0, 1, static_cast<char>(tag));
    append_field(packed, scale_);
    return packed;
}

BigDecimal BigDecimal::unpack(std::string_view packed) {
    const std::string_view number = without_scale(packed);
    const int scale = packed.size() > number.size() ? read_field(packed.substr(number.size())) : 0;
    require_intact(scale <= max_digits);
    const auto tag = static_cast<Tag>(number[0]);
    switch (tag) {
        case Tag::minus_infinity: return special(-infinity);
        case Tag::plus_infinity: return special(infinity);
        case Tag::not_a_number: return special(std::nan(""));
        case Tag::zero: return {0, scale};
        default: break;
    }
    require_intact(number.size() > 2 + field_bytes);
    std::string digits(number.substr(1, number.size() - 2));
    if (tag == Tag::negative) {
        invert(digits);
    }
    const int count = read_field(digits) - magnitude_bias + scale;
    digits.erase(0, field_bytes);
    require_intact(count > 0 && std::ranges::all_of(digits, is_ascii_digit));
    digits.resize(count, '0');
    return {mpz_class(digits, 10) * (tag == Tag::negative ? -1 : 1), scale};
}

std::string_view BigDecimal::without_scale(std::string_view packed) {
    static constexpr std::array<char, 65> padded_zero = {static_cast<char>(Tag::zero)};  // As a vector's strings are.
    return packed.size() > field_bytes ? packed.substr(0, packed.size() - field_bytes)
                                       : std::string_view(padded_zero.data(), 1);
}

int BigDecimal::sign() const {
    return is_finite() ? sgn(digits_) : (special_ < 0 ? -1 : 1);
}

int BigDecimal::magnitude() const {
    return static_cast<int>(digits_of(digits_).size()) - scale_;
}

mpz_class BigDecimal::digits_at(int scale) const {
    return scale == scale_ ? digits_ : digits_ * ten_to(scale - scale_);
}

BigDecimal::LeadingGroup BigDecimal::leading_group() const {
    if (sign() == 0) {
        return {};
    }
    std::string digits = digits_of(digits_);
    const int highest_place = static_cast<int>(digits.size()) - scale_ - 1;
    digits.resize(floor_modulo(highest_place, group_places) + 1, '0');
    return {static_cast<int>(floor_divide(highest_place, group_places)), std::stoi(digits)};
}

BigDecimal BigDecimal::rounded(int places, Rounding rounding) const {
    places = std::clamp(places, -max_digits, max_digits);
    if (!is_finite()) {
        return *this;
    }
    return {places >= scale_ ? digits_at(places) : quotient_of(digits_, ten_to(scale_ - places), rounding), places};
}

BigDecimal BigDecimal::trimmed() const {
    const std::string digits = digits_of(digits_);
    const int zeros = sign() == 0 ? scale_ : static_cast<int>(digits.size() - digits.find_last_not_of('0') - 1);
    return rounded(std::max(scale_ - zeros, 0));
}

BigDecimal BigDecimal::square_root(std::optional<int> places) const {
    if (sign() < 0) {
        throw Error(SqlState::invalid_argument_for_power_function, "cannot take square root of a negative number");
    }
    if (!is_finite()) {
        return *this;
    }
    const int whole_digits = (leading_group().weight + 1) * group_places / 2 - 1;
    const int scale =
        places.value_or(std::min(std::max(least_significant_digits - whole_digits, scale_), max_quotient_scale));
    const int working_scale = std::max(scale, scale_) + 1;
    return BigDecimal(sqrt(digits_at(2 * working_scale)), working_scale).rounded(scale);
}

BigDecimal BigDecimal::power(std::int64_t exponent) const {
    if (!is_finite()) {
        return exponent == 0 ? of(1) : special(std::pow(special_, exponent));
    }
    if (sign() == 0 && exponent < 0) {
        throw Error(SqlState::invalid_argument_for_power_function, "zero raised to a negative power is undefined");
    }
    const Int128 times = exponent < 0 ? -Int128{exponent} : exponent;
    if (times * std::max<Int128>(std::ssize(digits_of(digits_)), scale_) > Int128{8} * max_digits) {
        fail_overflow();
    }
    mpz_class numerator;
    mpz_pow_ui(numerator.get_mpz_t(), digits_.get_mpz_t(), times);
    mpz_class denominator = ten_to(static_cast<int>(scale_ * times));
    if (exponent < 0) {
        numerator.swap(denominator);
    }
    const int scale = std::clamp(scale_, least_significant_digits, max_quotient_scale);
    return {quotient_of(numerator * ten_to(scale), denominator, Rounding::half_away_from_zero), scale};
}

BigDecimal BigDecimal::operator-() const {
    return is_finite() ? BigDecimal(-digits_, scale_) : special(-special_);
}

BigDecimal BigDecimal::operator+(const BigDecimal& other) const {
    if (!is_finite() || !other.is_finite()) {
        return special(stand_in() + other.stand_in());
    }
    const int scale = std::max(scale_, other.scale_);
    return {digits_at(scale) + other.digits_at(scale), scale};
}

BigDecimal BigDecimal::operator*(const BigDecimal& other) const {
    if (!is_finite() || !other.is_finite()) {
        return special(stand_in() * other.stand_in());
    }
    return {digits_ * other.digits_, scale_ + other.scale_};
}

BigDecimal BigDecimal::divided(const BigDecimal& divisor, int scale, Rounding rounding) const {
    if (divisor.sign() == 0 && !std::isnan(special_)) {
        throw Error(SqlState::division_by_zero, "division by zero");
    }
    if (!is_finite() || !divisor.is_finite()) {
        return special(stand_in() / divisor.stand_in());
    }
    return {quotient_of(digits_ * ten_to(scale + divisor.scale_), divisor.digits_ * ten_to(scale_), rounding), scale};
}

BigDecimal BigDecimal::whole_quotient(const BigDecimal& divisor) const {
    return divided(divisor, 0, Rounding::toward_zero);
}

BigDecimal BigDecimal::operator/(const BigDecimal& divisor) const {
    const LeadingGroup above = leading_group();
    const LeadingGroup below = divisor.leading_group();
    const int weight = above.weight - below.weight - (above.value <= below.value ? 1 : 0);
    const int scale = std::max({least_significant_digits - weight * group_places, scale_, divisor.scale_});
    return divided(divisor, std::min(scale, max_quotient_scale), Rounding::half_away_from_zero);
}

BigDecimal BigDecimal::operator%(const BigDecimal& divisor) const {
    return is_finite() && std::isinf(divisor.special_) ? *this : *this - whole_quotient(divisor) * divisor;
}

}  // namespace howdah
