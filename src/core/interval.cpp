#include "core/interval.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/ascii.h"
#include "core/error.h"

namespace howdah {
namespace {

constexpr std::int64_t second = 1'000'000;
constexpr std::int64_t minute = 60 * second;
constexpr std::int64_t hour = 60 * minute;
constexpr std::int64_t days_per_month = 30;

struct Unit {
    std::string_view names;  // Each between spaces.
    Interval length;
};

/// The first ten are in the order of IntervalUnit, which has the nanosecond before them.
constexpr auto units = std::to_array<Unit>({
    {" us usec usecs microsecond microseconds ", {.microseconds = 1}},
    {" ms msec msecs millisecond milliseconds ", {.microseconds = 1000}},
    {" s sec secs second seconds ", {.microseconds = second}},
    {" m min mins minute minutes ", {.microseconds = minute}},
    {" h hr hrs hour hours ", {.microseconds = hour}},
    {" d day days ", {.days = 1}},
    {" w week weeks ", {.days = 7}},
    {" mon mons month months ", {.months = 1}},
    {" quarter quarters ", {.months = 3}},
    {" y yr yrs year years ", {.months = 12}},
    {" decade decades ", {.months = 120}},
    {" century centuries ", {.months = 1200}},
    {" millennium millennia ", {.months = 12'000}},
});

/// An interval whose parts cannot overflow while they are added up.
struct Sum {
    Int128 months = 0;
    Int128 days = 0;
    Int128 microseconds = 0;

    /// What a fraction leaves of a month goes to the days, and of a day to the time.
    void add(long double count, Interval unit) {
        const long double all_months = unit.months >= 12 ? std::round(count * unit.months) : count * unit.months;
        const long double all_days = count * unit.days + std::fmod(all_months, 1.0L) * days_per_month;
        months += static_cast<Int128>(all_months);
        days += static_cast<Int128>(all_days);
        microseconds += static_cast<Int128>(
            std::round(count * unit.microseconds + std::fmod(all_days, 1.0L) * microseconds_per_day));
    }

    Int128 length() const { return (months * days_per_month + days) * microseconds_per_day + microseconds; }

    std::optional<Interval> narrowed() const {
        const Interval narrow{static_cast<std::int32_t>(months), static_cast<std::int32_t>(days),
                              static_cast<std::int64_t>(microseconds)};
        const bool fits = narrow.months == months && narrow.days == days && narrow.microseconds == microseconds &&
                          static_cast<std::int64_t>(length()) == length();
        return fits ? std::optional(narrow) : std::nullopt;
    }

    Interval checked() const {
        if (const std::optional<Interval> interval = narrowed()) {
            return *interval;
        }
        throw Error(SqlState::datetime_field_overflow, "interval out of range");
    }
};

class IntervalReader {
public:
    explicit IntervalReader(std::string_view text) : rest_(trim_spaces(text)), is_iso_(skip("P")) {}

    std::optional<Interval> read() {
        skip("@");
        do {
            is_past_date_ = (is_iso_ && skip("T")) || is_past_date_;
            if (!read_quantity()) {
                return std::nullopt;
            }
            if (skip("ago")) {
                sum_ = {-sum_.months, -sum_.days, -sum_.microseconds};
            }
        } while (!rest_.empty());
        return sum_.narrowed();
    }

private:
    bool skip(std::string_view word) {
        const bool found = equal_ignoring_case(rest_.substr(0, word.size()), word);
        rest_ = trim_spaces(rest_.substr(found ? word.size() : 0));
        return found;
    }

    std::optional<double> number() {
        double value = 0;
        const auto [end, failure] = std::from_chars(rest_.begin(), rest_.end(), value, std::chars_format::fixed);
        rest_ = trim_spaces({end, rest_.end()});
        return failure == std::errc() && value >= 0 && value < 1e18 ? std::optional(value) : std::nullopt;
    }

    bool read_quantity() {
        const int sign = !skip("+") && skip("-") ? -1 : 1;
        const std::optional<double> count = number();
        if (count && skip(":")) {
            const std::optional<double> minutes = number();
            const std::optional<double> seconds = skip(":") ? number() : 0;
            sum_.add(sign * (*count * 3600.0L + minutes.value_or(0) * 60 + seconds.value_or(0)),
                     {.microseconds = second});
            return minutes && seconds && *minutes < 60 && *seconds <= 60;
        }
        const std::string name = " " + unit_name() + " ";
        const auto* unit = std::ranges::find_if(
            units, [&](const Unit& each) { return each.names.find(name) != std::string_view::npos; });
        if (!count || unit == units.end()) {
            return false;
        }
        sum_.add(sign * *count, unit->length);
        return true;
    }

    std::string unit_name() {
        std::string name = ascii_lower({rest_.begin(), std::ranges::find_if_not(rest_, is_ascii_letter)});
        name = is_iso_ ? name.substr(0, 1) : name;
        skip(name);
        if (name.empty() && rest_.empty()) {
            return "s";
        }
        return is_iso_ && !is_past_date_ && name == "m" ? "mon" : name;
    }

    std::string_view rest_;
    bool is_iso_;
    bool is_past_date_ = false;
    Sum sum_;
};

}  // namespace

Interval Interval::of(std::int64_t count, IntervalUnit unit) {
    if (unit == IntervalUnit::nanosecond) {
        return {.microseconds = count / 1000};
    }
    const Interval one = units[static_cast<std::size_t>(unit) - 1].length;
    return Sum{Int128{count} * one.months, Int128{count} * one.days, Int128{count} * one.microseconds}.checked();
}

Int128 Interval::pack() const {
    const Sum sum{months, days, microseconds};
    sum.checked();
    return sum.length() * (Int128{1} << 64) | UInt128{static_cast<std::uint32_t>(months)} << 32 |
           static_cast<std::uint32_t>(days);
}

Interval Interval::unpack(Int128 packed) {
    const auto months = static_cast<std::int32_t>(packed >> 32);
    const auto days = static_cast<std::int32_t>(packed);
    return {months, days, static_cast<std::int64_t>((packed >> 64) - Sum{months, days}.length())};
}

std::optional<Interval> parse_interval(std::string_view text) {
    return IntervalReader(text).read();
}

std::string interval_text(Interval interval) {
    std::string text;
    bool follows_negative = false;
    for (const auto& [count, unit] :
         {std::pair{interval.months / 12, "year"}, {interval.months % 12, "mon"}, {interval.days, "day"}}) {
        if (count != 0) {
            text +=
                fmt::format("{}{} {}{} ", follows_negative && count > 0 ? "+" : "", count, unit, count == 1 ? "" : "s");
            follows_negative = count < 0;
        }
    }
    if (interval.microseconds == 0 && !text.empty()) {
        text.pop_back();
        return text;
    }
    const bool is_negative = interval.microseconds < 0;
    const std::uint64_t time = is_negative ? -static_cast<std::uint64_t>(interval.microseconds) : interval.microseconds;
    text += fmt::format("{}{:02}:{:02}:{:02}", is_negative ? "-" : (follows_negative ? "+" : ""), time / hour,
                        time / minute % 60, time / second % 60);
    if (time % second != 0) {
        text += fmt::format(".{:06}", time % second);
        text.erase(text.find_last_not_of('0') + 1);
    }
    return text;
}

}  // namespace howdah
