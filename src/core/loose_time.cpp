// The text is a run of tokens. What a number means is told by its length, by what follows it, and by what is missing.
#include "core/loose_time.h"

#include <array>
#include <span>
#include <utility>

#include "core/ascii.h"
#include "core/time_from_text.h"

namespace howdah {
namespace {

using Text = std::string_view;

constexpr std::array<Text, 12> months = {"jan", "feb", "mar", "apr", "may", "jun",
                                         "jul", "aug", "sep", "oct", "nov", "dec"};
constexpr std::array<Text, 7> weekdays = {"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
constexpr auto zones = std::to_array<std::pair<Text, int>>({{"z", 0}, {"utc", 0}, {"gmt", 0}, {"msk", 3}, {"msd", 4}});

/// From 1, or 0 if the word starts with none of the names.
int number_of_name(Text word, std::span<const Text> names) {
    const auto found =
        std::ranges::find_if(names, [&](Text name) { return equal_ignoring_case(word.substr(0, 3), name); });
    return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

struct Digits {
    std::uint64_t value = 0;
    unsigned count = 0;

    bool is_short() const { return count == 1 || count == 2; }
    int small() const { return static_cast<int>(value % 10'000); }
    /// The two digits that have `after` digits after them.
    int pair(unsigned after) const {
        return static_cast<int>(value / static_cast<std::uint64_t>(power_of_ten(after)) % 100);
    }
};

class LooseReader {
public:
    LooseReader(Text text, DayOrder order) : rest_(text), order_(order) {}

    bool read_all() {
        while (!rest_.empty()) {
            if (skip(' ')) {
                continue;
            }
            const bool follows_comma = std::exchange(is_after_comma_, skip(','));
            if (is_after_comma_ ? follows_comma : !read_token()) {
                return false;
            }
        }
        return !is_after_comma_;
    }

    std::optional<ReadTime> finish(std::optional<std::int32_t> today) {
        if (is_count_) {
            return time_;
        }
        const bool has_anything = year_ > 0 || month_ > 0 || day_ > 0 || has_clock_;
        CivilDate date = {year_, std::max(month_, 1), std::max(day_, 1)};
        if (!(today ? has_anything : has_date()) || date.month > 12) {
            return std::nullopt;
        }
        if (year_ == 0) {
            date.year = civil_from_days(*today).year;
            date.year -= days_from_civil(date) > *today ? 1 : 0;
        }
        const int hour = half_of_day_ && hour_ <= 12 ? hour_ % 12 + *half_of_day_ * 12 : hour_;
        const int seconds = hour * 3600 + minute_ * 60 + second_;
        if ((date.day > 28 && date.day > days_in_month(date.year, date.month)) || minute_ > 59 || second_ > 60 ||
            seconds > seconds_per_day) {
            return std::nullopt;
        }
        time_.local = days_from_civil(date) * seconds_per_day + seconds;
        return time_;
    }

private:
    bool has_date() const { return year_ > 0 && month_ > 0 && day_ > 0; }
    char next() const { return rest_.empty() ? '\0' : rest_[0]; }

    bool skip(char c) {
        const bool is_there = next() == c;
        rest_.remove_prefix(is_there ? 1 : 0);
        return is_there;
    }

    bool skip_date_separator() { return skip('-') || skip('/') || skip('.'); }

    Digits take_digits() {
        Digits digits;
        for (; is_ascii_digit(next()); rest_.remove_prefix(1), ++digits.count) {
            digits.value = digits.value * 10 + (next() - '0');
        }
        return digits;
    }

    Text take_word() {
        const Text word(rest_.begin(), std::ranges::find_if_not(rest_, is_ascii_letter));
        rest_.remove_prefix(word.size());
        return word;
    }

    bool read_token() {
        if (is_ascii_digit(next())) {
            return read_number(take_digits());
        }
        if (skip('.')) {
            return has_clock_ && read_fraction();
        }
        if (const bool is_minus = skip('-'); is_minus || skip('+')) {
            return read_signed(take_digits(), is_minus);
        }
        return read_word(take_word());
    }

    bool read_number(Digits digits) {
        if (digits.is_short()) {
            return read_short_number(digits.small());
        }
        if (digits.count == 6 && (year_ > 0 || month_ > 0)) {
            return set_clock(digits.pair(4), digits.pair(2), digits.pair(0));
        }
        if (year_ > 0) {
            return false;
        }
        switch (digits.count) {
            case 4: year_ = digits.small(); return read_after_year();
            case 6:
            case 8:
            case 14: return read_packed_date(digits);
            case 9:
            case 10: return read_count(digits, 0) && (!skip('.') || read_fraction()) && rest_.empty();
            case 13:
            case 16:
            case 19: return read_count(digits, digits.count - 10) && rest_.empty();
            default: return false;
        }
    }

    bool read_count(Digits digits, unsigned scale) {
        const auto unit = static_cast<std::uint64_t>(power_of_ten(scale));
        time_ = {static_cast<std::int64_t>(digits.value / unit),
                 static_cast<std::int32_t>(digits.value % unit * power_of_ten(9 - scale)), 0};
        is_count_ = true;
        return !has_clock_ && month_ == 0 && day_ == 0;
    }

    /// YYYYMM, YYYYMMDD or YYYYMMDDhhmmss.
    bool read_packed_date(Digits digits) {
        year_ = digits.pair(digits.count - 2) * 100 + digits.pair(digits.count - 4);
        month_ = digits.pair(digits.count - 6);
        day_ = digits.count >= 8 ? digits.pair(digits.count - 8) : 0;
        return digits.count < 14 || set_clock(digits.pair(4), digits.pair(2), digits.pair(0));
    }

    bool read_after_year() {
        if (month_ > 0 || !skip_date_separator()) {
            return true;
        }
        const Digits digits = take_digits();
        if (digits.count == 4) {
            month_ = digits.pair(2);
            day_ = digits.pair(0);
            return true;
        }
        month_ = digits.count == 0 ? number_of_name(take_word(), months) : digits.small();
        if (digits.count > 2 || (digits.count == 0 && month_ == 0) || !skip_date_separator()) {
            return digits.count <= 2 && month_ > 0;
        }
        const Digits day = take_digits();
        day_ = day.small();
        return day.is_short();
    }

    bool read_short_number(int number) {
        if (skip(':')) {
            const Digits minute = take_digits();
            const Digits second = skip(':') ? take_digits() : Digits{.count = 1};
            return minute.is_short() && second.is_short() && set_clock(number, minute.small(), second.small());
        }
        if (day_ > 0) {
            return set_clock(number, 0, 0);
        }
        day_ = number;
        return month_ > 0 || !skip_date_separator() || read_after_day();
    }

    /// The rest of `29/02/2024`, `02/29/24` or `29-Feb`.
    bool read_after_day() {
        const Digits digits = take_digits();
        month_ = digits.count == 0 ? number_of_name(take_word(), months) : digits.small();
        if (digits.count > 0 && (order_ == DayOrder::month_first ? day_ <= 12 : month_ > 12)) {
            std::swap(day_, month_);
        }
        if (digits.count > 2 || month_ == 0 || !skip_date_separator()) {
            return digits.count <= 2 && month_ > 0;
        }
        const Digits year = take_digits();
        year_ = year.small() + (year.count == 4 ? 0 : year.value >= 70 ? 1900 : 2000);
        return year.count == 2 || year.count == 4;
    }

    bool set_clock(int hour, int minute, int second) {
        hour_ = hour;
        minute_ = minute;
        second_ = second;
        return !std::exchange(has_clock_, true);
    }

    bool read_fraction() {
        constexpr unsigned most_digits = 19;
        const Digits digits = take_digits();
        if (digits.count > most_digits) {
            return false;
        }
        time_.nanoseconds = static_cast<std::int32_t>(
            digits.count <= 9 ? digits.value * static_cast<std::uint64_t>(power_of_ten(9 - digits.count))
                              : digits.value / static_cast<std::uint64_t>(power_of_ten(digits.count - 9)));
        return true;
    }

    /// An offset, or a time of day that a sign joins to its date.
    bool read_signed(Digits digits, bool is_minus) {
        if (!has_clock_ && has_date() && (digits.count == 6 || (digits.count == 4 && is_minus))) {
            return set_clock(digits.pair(digits.count - 2), digits.pair(digits.count - 4),
                             digits.count == 6 ? digits.pair(0) : 0);
        }
        const int hours = digits.is_short() ? digits.small() : digits.pair(2);
        const int minutes = !digits.is_short() ? digits.pair(0) : skip(':') ? take_digits().small() : 0;
        time_.offset = (hours * 3600 + minutes * 60) * (is_minus ? -1 : 1);
        return digits.count >= 1 && digits.count <= 4 && hours < 24 && minutes < 60;
    }

    bool read_word(Text word) {
        if (word == "T") {
            return true;
        }
        if (equal_ignoring_case(word, "am") || equal_ignoring_case(word, "pm")) {
            half_of_day_ = ascii_lower(word[0]) == 'p' ? 1 : 0;
            return true;
        }
        for (const auto& [name, hours] : zones) {
            if (equal_ignoring_case(word, name)) {
                time_.offset = hours * 3600;
                return true;
            }
        }
        if (const int month = number_of_name(word, months); month > 0) {
            return std::exchange(month_, month) == 0;
        }
        return number_of_name(word, weekdays) > 0;
    }

    Text rest_;
    DayOrder order_;
    ReadTime time_;
    int year_ = 0;  // As for the month and the day, 0 until it is read.
    int month_ = 0;
    int day_ = 0;
    int hour_ = 0;
    int minute_ = 0;
    int second_ = 0;
    std::optional<int> half_of_day_;
    bool has_clock_ = false;
    bool is_count_ = false;
    bool is_after_comma_ = false;
};

}  // namespace

Int128 ReadTime::ticks(unsigned scale, const TimeZone& zone) const {
    const std::int64_t instant = offset ? local - *offset : zone.from_local(local);
    return scale == 0
               ? instant
               : instant * power_of_ten(scale) + nanoseconds / static_cast<std::int32_t>(power_of_ten(9 - scale));
}

[[gnu::flatten]] std::optional<ReadTime> read_loose_time(std::string_view text, DayOrder order,
                                                         std::optional<std::int32_t> today) {
    if (ReadTime usual; text.size() == 19 && text[4] == '-' && text[13] == ':' && text[16] == ':' &&
                        parse_instant(text, 0, nullptr, usual.local) == TextVerdict::good) {
        return usual;
    }
    LooseReader reader(text, order);
    return reader.read_all() ? reader.finish(today) : std::nullopt;
}

}  // namespace howdah
