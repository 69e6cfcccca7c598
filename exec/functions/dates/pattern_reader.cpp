#include "exec/functions/dates/pattern_reader.h"

#include "core/ascii.h"
#include "core/error.h"
#include "exec/functions/dates/local_time.h"

namespace howdah {
namespace {

using Text = std::string_view;
using enum TimeField;

struct Bounds {
    int least;
    int most;
    unsigned digits;
};

/// In the order of TimeField, from `century` to `second`.
constexpr auto bounds = std::to_array<Bounds>({{0, 99, 2},
                                               {0, 9999, 4},
                                               {0, 9999, 4},
                                               {1, 4, 1},
                                               {1, 12, 2},
                                               {1, 53, 2},
                                               {1, 366, 3},
                                               {1, 31, 2},
                                               {1, 7, 1},
                                               {0, 6, 1},
                                               {0, 23, 2},
                                               {1, 24, 2},
                                               {0, 11, 2},
                                               {1, 12, 2},
                                               {0, 59, 2},
                                               {0, 59, 2}});

/// Where the pattern gives the day in several ways, the last one counts.
enum class DayGiven : std::uint8_t { by_month, by_year, by_week };

class PatternReader {
public:
    explicit PatternReader(Text text) : rest_(text) {}

    bool read(const PatternPiece& piece, bool number_follows) {
        switch (piece.field) {
            case literal: return skip_exactly(piece.text);
            case fraction: return read_fraction(piece);
            case month_name: return read_name(month_names, piece, month);
            case day_name: return read_name(day_names, piece, weekday);
            case era: return skip("Anno Domini") || skip("AD");
            case half_of_day: is_afternoon_ = skip("PM"); return is_afternoon_ || skip("AM");
            case offset: return read_offset();
            case zone_name: return read_zone();
            default: return read_number(piece, number_follows);
        }
    }

    std::optional<ReadTime> finish() {
        const std::optional<std::int32_t> days = given_day();
        if (!rest_.empty() || !days) {
            return std::nullopt;
        }
        time_.local = *days * seconds_per_day + (minute_ * 60 + second_) +
                      (hour_ + (is_half_day_ && is_afternoon_ ? 12 : 0)) * 3600L;
        if (zone_ != nullptr) {
            time_.offset = time_.local - zone_->from_local(time_.local);
        }
        return time_;
    }

private:
    bool skip_exactly(Text text) {
        const bool is_there = text.size() == 1 ? rest_.starts_with(text[0]) : rest_.starts_with(text);
        rest_.remove_prefix(is_there ? text.size() : 0);
        return is_there;
    }

    bool skip(Text word) {
        const bool is_there = equal_ignoring_case(rest_.substr(0, word.size()), word);
        rest_.remove_prefix(is_there ? word.size() : 0);
        return is_there;
    }

    /// Returns how many digits it took.
    unsigned take_digits(unsigned most, std::int64_t& number) {
        unsigned count = 0;
        for (; count < most && count < rest_.size() && is_ascii_digit(rest_[count]); ++count) {
            number = std::min<std::int64_t>(number * 10 + (rest_[count] - '0'), 1'000'000'000'000);
        }
        rest_.remove_prefix(count);
        return count;
    }

    bool read_number(const PatternPiece& piece, bool number_follows) {
        const Bounds& allowed = bounds[static_cast<std::size_t>(piece.field) - 1];
        if (piece.padding == ' ') {
            skip_exactly(" ");
        }
        const bool is_open = piece.is_flexible && !(number_follows && piece.width > 1);
        std::int64_t number = 0;
        const unsigned digits = take_digits(is_open ? std::max(piece.width, allowed.digits) : piece.width, number);
        if (piece.drops_century() && digits == 2) {
            number += number >= 70 ? 1900 : 2000;
        }
        store(piece.field, static_cast<int>(std::min<std::int64_t>(number, allowed.most)));
        return digits >= (piece.is_flexible ? 1 : piece.width) && number >= allowed.least && number <= allowed.most;
    }

    void store(TimeField field, int number) {
        switch (field) {
            case century: date_.year = number * 100; break;
            case year: date_.year = number; break;
            case iso_year:
                date_.year = number;
                given_ = DayGiven::by_week;
                break;
            case quarter: date_.month = number * 3 - 2; break;
            case month:
                date_.month = number;
                given_ = DayGiven::by_month;
                break;
            case day:
                date_.day = number;
                given_ = DayGiven::by_month;
                break;
            case iso_week:
                week_ = number;
                given_ = DayGiven::by_week;
                break;
            case day_of_year:
                day_of_year_ = number;
                given_ = DayGiven::by_year;
                break;
            case weekday:
            case weekday_from_sunday: weekday_ = (number + 6) % 7; break;
            case minute: minute_ = number; break;
            case second: second_ = number; break;
            default:
                is_half_day_ = field == hour_of_half || field == hour_on_dial;
                hour_ = number % (is_half_day_ ? 12 : 24);
        }
    }

    bool read_fraction(const PatternPiece& piece) {
        std::int64_t number = 0;
        const unsigned digits = take_digits(piece.width == 0 ? 6 : std::min(piece.width, 9U), number);
        time_.nanoseconds = static_cast<std::int32_t>(number * power_of_ten(9 - digits));
        return digits > 0;
    }

    bool read_name(std::span<const Text> names, const PatternPiece& piece, TimeField field) {
        const auto found = std::ranges::find_if(names, [&](Text name) {
            return ((piece.width > 3 || piece.is_flexible) && skip(name)) ||
                   ((piece.width <= 3 || piece.is_flexible) && skip(name.substr(0, 3)));
        });
        store(field, static_cast<int>(found - names.begin()) + 1);
        return found != names.end();
    }

    bool read_offset() {
        if (skip_exactly("Z")) {
            time_.offset = 0;
            return true;
        }
        const bool is_west = skip_exactly("-");
        std::int64_t hours = 0;
        std::int64_t minutes = 0;
        const bool has_hours = (is_west || skip_exactly("+")) && take_digits(2, hours) == 2;
        skip_exactly(":");
        const bool has_minutes = take_digits(2, minutes) == 2;
        time_.offset = (hours * 3600 + minutes * 60) * (is_west ? -1 : 1);
        return has_hours && has_minutes && hours < 24 && minutes < 60;
    }

    bool read_zone() {
        const Text name = rest_.substr(0, rest_.find(' '));
        rest_.remove_prefix(name.size());
        try {
            zone_ = &TimeZone::named(name);
        } catch (const Error&) {
            return false;
        }
        return true;
    }

    std::optional<std::int32_t> given_day() const {
        if (given_ == DayGiven::by_week) {
            const std::int32_t in_first_week = days_from_civil({date_.year, 1, 4});
            return in_first_week - weekday_of(in_first_week) + (week_ - 1) * 7 + weekday_;
        }
        const bool by_year = given_ == DayGiven::by_year;
        const bool exists = by_year ? day_of_year_ <= 337 + days_in_month(date_.year, 2)
                                    : date_.day <= 28 || date_.day <= days_in_month(date_.year, date_.month);
        return exists ? std::optional(days_from_civil(by_year ? CivilDate{date_.year, 1, day_of_year_} : date_))
                      : std::nullopt;
    }

    Text rest_;
    ReadTime time_;
    CivilDate date_;
    DayGiven given_ = DayGiven::by_month;
    int day_of_year_ = 1;
    int week_ = 1;
    int weekday_ = 0;
    int hour_ = 0;
    int minute_ = 0;
    int second_ = 0;
    bool is_half_day_ = false;
    bool is_afternoon_ = false;
    const TimeZone* zone_ = nullptr;
};

}  // namespace

std::optional<ReadTime> read_by_pattern(std::string_view text, const TimePattern& pattern) {
    PatternReader reader(text);
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        if (!reader.read(pattern[i], i + 1 < pattern.size() && pattern[i + 1].is_number())) {
            return std::nullopt;
        }
    }
    return reader.finish();
}

}  // namespace howdah
