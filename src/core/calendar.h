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

/// Days since 1970 in the proleptic Gregorian calendar.
std::int32_t days_from_civil(CivilDate date);
CivilDate civil_from_days(std::int32_t days);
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
