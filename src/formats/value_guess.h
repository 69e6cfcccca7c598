// Finds a type for scalars that holds each of them unchanged.
#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formats/spelling.h"
#include "formats/version_guess.h"

namespace howdah {

struct GuessRules {
    static GuessRules of(const FormatOptions& options);

    Spelling spelling;
    const TimeZone* zone = &TimeZone::utc();
    bool infers_dates = true;
    bool infers_times = true;
    bool infers_integers = true;
    bool infers_exponents = true;  // In CSV and TabSeparated.
    /// Data in a statement follows ClickHouse: a quoted number is a string, and `true` among numbers is 1.
    bool is_file = false;
    /// The line of the value that is being seen. It is asked for only a few.
    std::function<std::uint64_t()> current_line;
};

/// A value that a message can point to.
struct Example {
    std::string text;
    std::uint64_t line = 0;
};

/// What the scalars seen at one place have in common. All texts must be followed by padding.
class ValueGuess {
public:
    /// An unquoted field of CSV or TabSeparated.
    void see_field(std::string_view text, const GuessRules& rules);
    /// What is known to be a string, and so can only be a date besides.
    void see_string(std::string_view text, const GuessRules& rules);
    /// A number or a truth value of JSON or SQL. False if it is neither.
    bool see_word(std::string_view text);
    /// Many fields at once, which are these numbers' plain digits. False, having seen none, if one is long.
    bool see_integers(std::span<const std::int64_t> integers);
    /// Requires: `later` has seen what came after the values that this has.
    void merge(const ValueGuess& later);

    bool is_empty() const { return kinds_ == 0; }
    bool has_text() const { return has(other_text); }
    /// Whether more values could teach anything.
    bool is_settled() const { return texts_ >= 16; }

    /// Not Nullable. String if nothing else holds all values.
    Type type(const GuessRules& rules) const;
    /// The first text among values that mostly have another type.
    std::optional<Example> stray_text() const;
    /// Two versions that would be the same number, if all values are numbers.
    std::optional<std::string> clashing_versions() const;
    /// The first number with a comma, if all values are numbers.
    std::optional<Example> comma_number() const;
    /// If all values are dates: the first whose day and month could be swapped, and the order that others prove.
    std::optional<Example> ambiguous_date() const;
    std::optional<DayOrder> proven_order() const;

private:
    enum Kind : std::uint16_t {
        boolean = 1 << 0,
        integer = 1 << 1,
        negative = 1 << 2,
        beyond_int64 = 1 << 3,
        beyond_uint64 = 1 << 4,
        real = 1 << 5,
        bare_exponent = 1 << 6,  // `12E3`, which is a code unless it stands among reals.
        not_finite = 1 << 7,
        beyond_float64 = 1 << 8,  // A Float64 would give other digits back.
        with_comma = 1 << 9,
        date = 1 << 10,
        time = 1 << 11,
        day_first = 1 << 12,
        month_first = 1 << 13,
        other_text = 1 << 14,
        lacks_midnight = 1 << 15,  // A date on which the clocks skip it.
    };
    static constexpr unsigned numbers = integer | negative | beyond_int64 | beyond_uint64 | real | bare_exponent |
                                        not_finite | beyond_float64 | with_comma;
    static constexpr unsigned times = date | time | day_first | month_first | lacks_midnight;

    void see_other_field(std::string_view text, const GuessRules& rules);
    bool see_short_number(std::string_view text);
    bool see_number(std::string_view text);
    bool see_time(std::string_view text, const GuessRules& rules);
    bool has_only(unsigned kinds) const { return kinds_ != 0 && (kinds_ & ~kinds) == 0; }
    bool has(unsigned kinds) const { return (kinds_ & kinds) != 0; }
    Type number_type(const GuessRules& rules) const;
    Type time_type(const GuessRules& rules) const;

    unsigned kinds_ = 0;
    std::uint64_t values_ = 0;
    std::uint64_t texts_ = 0;
    std::int64_t whole_digits_ = 0;      // The most before a number's point,
    std::int64_t fraction_digits_ = 0;   // and after it, or after a time's.
    std::int64_t earliest_ = INT64_MAX;  // In seconds since 1970.
    std::int64_t latest_ = INT64_MIN;
    VersionGuess versions_;
    std::optional<Example> first_text_;
    std::optional<Example> first_ambiguous_;  // A number with a comma, or a date.
};

/// Whether a field is neither a number, a date nor a truth value. It needs no padding.
bool is_only_text(std::string_view field);

}  // namespace howdah
