// PostgreSQL's numeric: an exact number that knows how many digits it shows after the point.
#pragma once
#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/numeric.h"

namespace howdah {

/// Results have the digits and the scale that PostgreSQL gives them. Whatever would pass `max_digits` throws.
class BigDecimal {
public:
    /// On either side of the point.
    static constexpr int max_digits = 16'383;

    enum class Rounding : std::uint8_t { half_away_from_zero, toward_zero, down, up };

    BigDecimal() = default;
    /// `digits` times ten to the power of minus `scale`.
    static BigDecimal of(Int128 digits, unsigned scale = 0);
    /// `-1.50`, `2e-3`, `NaN` or `Infinity`. Nothing if the text is malformed.
    static std::optional<BigDecimal> parse(std::string_view text);
    std::string text() const;

    /// The stored form. Its bytes are in the order of the numbers, and equal numbers are in the order of their scales.
    std::string pack() const;
    /// No bytes stand for zero.
    static BigDecimal unpack(std::string_view packed);
    /// The start of a stored form that is the same for equal numbers.
    static std::string_view without_scale(std::string_view packed);

    bool is_finite() const { return special_ == 0; }
    int sign() const;
    int scale() const { return scale_; }
    /// The digits before the point: 2 for 12.5, 0 for 0.5, and -1 for 0.05.
    int magnitude() const;

    /// Negative `places` lie before the point.
    BigDecimal rounded(int places, Rounding rounding = Rounding::half_away_from_zero) const;
    /// Without zeros at the end of its fraction.
    BigDecimal trimmed() const;
    /// With at least 16 significant digits, unless `places` are given.
    BigDecimal square_root(std::optional<int> places = std::nullopt) const;
    BigDecimal power(std::int64_t exponent) const;
    /// The quotient, toward zero.
    BigDecimal whole_quotient(const BigDecimal& divisor) const;

    BigDecimal operator-() const;
    BigDecimal operator+(const BigDecimal& other) const;
    BigDecimal operator-(const BigDecimal& other) const { return *this + -other; }
    BigDecimal operator*(const BigDecimal& other) const;
    /// With at least 16 significant digits.
    BigDecimal operator/(const BigDecimal& divisor) const;
    BigDecimal operator%(const BigDecimal& divisor) const;

private:
    BigDecimal(mpz_class digits, int scale);
    /// NaN or an infinity. Anything else gives zero.
    static BigDecimal special(double value);

    /// A double that behaves as this number does beside NaN or an infinity.
    double stand_in() const { return is_finite() ? sign() : special_; }
    /// Requires: `scale` is not below this number's.
    mpz_class digits_at(int scale) const;
    BigDecimal divided(const BigDecimal& divisor, int scale, Rounding rounding) const;
    /// PostgreSQL counts in digits of four places, and chooses scales by the first of them.
    struct LeadingGroup;
    LeadingGroup leading_group() const;

    mpz_class digits_;
    int scale_ = 0;
    double special_ = 0;
};

}  // namespace howdah
