#pragma once
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace howdah {

inline constexpr std::int64_t seconds_per_day = 86'400;

struct CivilDate {
    int year = 1970;
    int month = 1;
    int day = 1;
};

// The proleptic Gregorian calendar, for a million years either way. The conversions count from a distant 1 March,
// so that all is unsigned and the leap day comes last; they have no branches, so that loops over them vectorise.
inline constexpr std::uint32_t days_per_400_years = 146'097;
inline constexpr std::uint32_t years_before_zero = 400 * 3000;
inline constexpr std::uint32_t days_before_1970 = 719'468 + days_per_400_years * 3000;

/// Days since 1970.
constexpr std::int32_t days_from_civil(CivilDate date) {
    const std::uint32_t year = date.year + years_before_zero - (date.month <= 2 ? 1 : 0);
    const std::uint32_t month = date.month + (date.month <= 2 ? 9 : -3);
    const std::uint32_t days_before_year = year * 365 + year / 4 - year / 100 + year / 400;
    return static_cast<std::int32_t>(days_before_year + (153 * month + 2) / 5 + date.day - 1 - days_before_1970);
}

constexpr CivilDate civil_from_days(std::int32_t days) {
    const std::uint32_t quarters = 4 * (days + days_before_1970) + 3;  // In quarter days, all years are equally long.
    const std::uint32_t quarters_of_century = quarters % days_per_400_years | 3;
    const std::uint32_t year = quarters / days_per_400_years * 100 + quarters_of_century / 1461;
    const std::uint32_t day_of_year = quarters_of_century % 1461 / 4;
    const std::uint32_t month = (5 * day_of_year + 2) / 153;
    return {.year = static_cast<int>(year + (month >= 10 ? 1 : 0) - years_before_zero),
            .month = static_cast<int>(month >= 10 ? month - 9 : month + 3),
            .day = static_cast<int>(day_of_year - (153 * month + 2) / 5 + 1)};
}

int days_in_month(int year, int month);

/// A zone of the tz database. Zones live as long as the process, so they compare by address. Thread-safe.
/// "Local seconds" count from 1970-01-01 00:00:00 on the zone's clocks.
class TimeZone {
public:
    /// Throws on an unknown name, or on one that is a path.
    static const TimeZone& named(std::string_view name);
    static const TimeZone& utc();
    ~TimeZone();

    const std::string& name() const { return name_; }
    /// Lets a kernel skip the look-ups.
    bool is_utc() const { return is_utc_; }

    /// The instants from `begin` up to `end`, during which the clocks are not reset.
    struct Period {
        std::int64_t begin;
        std::int64_t end;
        std::int32_t offset;
    };
    /// Lets a kernel look up one offset for many instants that lie close. It may be cut short of the next change.
    Period period_at(std::int64_t instant) const;

    /// Seconds east of UTC at an instant. A table look-up.
    std::int32_t offset_at(std::int64_t instant) const { return is_utc_ ? 0 : look_up_offset(instant); }
    std::int64_t to_local(std::int64_t instant) const { return instant + offset_at(instant); }
    /// A time that the clocks repeat gives the earlier instant; one that they skip is read as ClickHouse does.
    std::int64_t from_local(std::int64_t local) const { return is_utc_ ? local : look_up_instant(local); }

private:
    struct Rules;

    explicit TimeZone(std::string name);
    std::int32_t look_up_offset(std::int64_t instant) const;
    std::int64_t look_up_instant(std::int64_t local) const;

    std::string name_;
    bool is_utc_ = false;
    std::unique_ptr<const Rules> rules_;
};

}  // namespace howdah
