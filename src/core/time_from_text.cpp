#include "core/time_from_text.h"

#include <array>
#include <optional>

#include "core/ascii.h"
#include "core/iso_time.h"

namespace howdah {
namespace {

/// Takes pieces from the front of a text, and remembers whether any was missing or out of range.
class TimeScanner {
public:
    explicit TimeScanner(std::string_view text) : next_(text.data()), end_(text.data() + text.size()) {}

    TextVerdict verdict() const { return next_ == end_ ? verdict_ : TextVerdict::malformed; }
    bool at_digit() const { return next_ != end_ && is_ascii_digit(*next_); }

    bool skip(char c) {
        const bool found = next_ != end_ && *next_ == c;
        next_ += found ? 1 : 0;
        return found;
    }

    std::int64_t number(int fewest_digits, int most_digits) {
        std::int64_t value = 0;
        int digits = 0;
        for (; digits < most_digits && at_digit(); ++digits) {
            value = value * 10 + (*next_++ - '0');
        }
        require(digits >= fewest_digits, TextVerdict::malformed);
        return value;
    }

    std::int32_t date() {
        const CivilDate date = date_fields();
        require(date.month >= 1 && date.month <= 12 && date.day >= 1 &&
                    (date.day <= 28 || date.day <= days_in_month(date.year, date.month)),
                TextVerdict::out_of_range);
        return days_from_civil(date);
    }

    /// Seconds since midnight; 0 if no time follows.
    std::int64_t time() { return (skip(' ') || skip('T')) && at_digit() ? clock() : 0; }

    std::int64_t clock() {
        const auto [hour, minute, second] = clock_fields();
        const std::int64_t seconds = hour * 3600 + minute * 60 + second;
        require(minute < 60 && second <= 60 && seconds <= seconds_per_day, TextVerdict::out_of_range);
        return seconds;
    }

    std::int64_t fraction(unsigned scale) {
        if (!skip('.')) {
            return 0;
        }
        require(at_digit(), TextVerdict::malformed);
        std::int64_t ticks = 0;
        for (unsigned i = 0; i < scale; ++i) {
            ticks = ticks * 10 + number(0, 1);
        }
        while (at_digit()) {
            ++next_;
        }
        return ticks;
    }

    /// Seconds east of UTC, if the text says.
    std::optional<std::int64_t> zone_offset() {
        if (next_ == end_) {
            return std::nullopt;
        }
        skip(' ');
        if (const std::string_view rest(next_, end_); rest == "Z" || rest == "UTC" || rest == "GMT") {
            next_ = end_;
            return 0;
        }
        const bool is_west = skip('-');
        require(is_west || skip('+'), TextVerdict::malformed);
        const std::int64_t hours = number(1, 2);
        const std::int64_t minutes = skip(':') || at_digit() ? number(2, 2) : 0;
        const std::int64_t seconds = skip(':') ? number(2, 2) : 0;
        require(hours <= 15 && minutes < 60 && seconds < 60, TextVerdict::out_of_range);
        return (hours * 3600 + minutes * 60 + seconds) * (is_west ? -1 : 1);
    }

private:
    using Triple = std::array<int, 3>;

    CivilDate date_fields() {
        const int century = number(2, 2);
        if (const std::optional<Triple> usual = usual_triple('-')) {
            return {100 * century + (*usual)[0], (*usual)[1], (*usual)[2]};
        }
        CivilDate date{.year = static_cast<int>(100 * century + number(2, 2))};
        const bool is_separated = skip('-') || skip('/') || skip('.');
        date.month = number(is_separated ? 1 : 2, 2);
        require(!is_separated || skip('-') || skip('/') || skip('.'), TextVerdict::malformed);
        date.day = number(is_separated ? 1 : 2, 2);
        return date;
    }

    Triple clock_fields() {
        if (const std::optional<Triple> usual = usual_triple(':')) {
            return *usual;
        }
        const int hour = number(1, 2);
        require(skip(':'), TextVerdict::malformed);
        const int minute = number(2, 2);
        return {hour, minute, skip(':') ? static_cast<int>(number(2, 2)) : 0};
    }

    /// Takes three numbers of two digits with `separator` between them, all at once, if that is what follows.
    std::optional<Triple> usual_triple(std::uint64_t separator) {
        const std::optional<Triple> triple = end_ - next_ >= 8 ? read_digit_pairs(next_, separator) : std::nullopt;
        next_ += triple ? 8 : 0;
        return triple;
    }

    void require(bool condition, TextVerdict otherwise) {
        if (!condition && verdict_ != TextVerdict::malformed) [[unlikely]] {
            verdict_ = otherwise;
        }
    }

    const char* next_;
    const char* end_;
    TextVerdict verdict_ = TextVerdict::good;
};

/// Five digits tell seconds since 1970 from a year; so does a sign, and so does being shorter than a year.
/// Just eight digits are a date.
bool counts_seconds(std::string_view text) {
    return text.size() < 4 || text[0] == '-' ||
           (text.size() > 4 && is_ascii_digit(text[4]) &&
            (text.size() != 8 || text.find('.') != std::string_view::npos));
}

}  // namespace

std::int64_t rounded_to_precision(std::int64_t microseconds, const Type& type) {
    constexpr unsigned microsecond_digits = 6;
    constexpr std::int64_t year_2000 = days_from_civil({.year = 2000}) * seconds_per_day * 1'000'000;
    const auto unit = static_cast<std::int64_t>(
        power_of_ten(microsecond_digits - type.time_precision().value_or(microsecond_digits)));
    // PostgreSQL rounds a half away from the start of its own count.
    const bool half_goes_down = type.id() != TypeId::time && microseconds < year_2000;
    const std::int64_t rest = floor_modulo(microseconds, unit);
    return static_cast<std::int64_t>(Int128{microseconds} - rest +
                                     (2 * rest >= unit + (half_goes_down ? 1 : 0) ? unit : 0));
}

TextVerdict parse_time_of_day(std::string_view text, std::int64_t& microseconds) {
    TimeScanner scanner(text);
    microseconds = scanner.clock() * 1'000'000;
    microseconds += scanner.fraction(6);
    scanner.zone_offset();
    return scanner.verdict();
}

[[gnu::flatten]] TextVerdict parse_date(std::string_view text, std::int32_t& days) {
    TimeScanner scanner(text);
    days = scanner.date();
    scanner.time();
    scanner.fraction(0);
    scanner.zone_offset();
    return scanner.verdict();
}

[[gnu::flatten]] TextVerdict parse_instant(std::string_view text, unsigned scale, const TimeZone* zone,
                                           std::int64_t& ticks) {
    TimeScanner scanner(text);
    Int128 exact = 0;
    if (counts_seconds(text)) {
        const bool is_negative = scanner.skip('-');
        exact = scanner.number(1, 18) * power_of_ten(scale);
        exact = (exact + scanner.fraction(scale)) * (is_negative ? -1 : 1);
    } else {
        std::int64_t local = scanner.date() * seconds_per_day;
        local += scanner.time();
        const std::int64_t fraction = scanner.fraction(scale);
        const std::optional<std::int64_t> offset = scanner.zone_offset();
        const std::int64_t instant = zone == nullptr ? local : (offset ? local - *offset : zone->from_local(local));
        exact = instant * power_of_ten(scale) + fraction;
    }
    ticks = static_cast<std::int64_t>(exact);
    constexpr std::int64_t year_10000 = days_from_civil({.year = 10'000}) * seconds_per_day;
    const bool fits = ticks == exact && (exact < 0 ? -exact : exact) < year_10000 * power_of_ten(scale);
    return scanner.verdict() == TextVerdict::good && !fits ? TextVerdict::out_of_range : scanner.verdict();
}

}  // namespace howdah
