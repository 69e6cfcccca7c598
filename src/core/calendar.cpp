#include "core/calendar.h"

#include <cctz/time_zone.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "core/ascii.h"
#include "core/error.h"
#include "core/escaping.h"

namespace howdah {
namespace {

using Instant = cctz::time_point<cctz::seconds>;

Instant instant_at(std::int64_t seconds) {
    return Instant(cctz::seconds(seconds));
}

/// The tz database's own names only, so that a name cannot lead to any other file.
bool is_database_name(std::string_view name) {
    const auto is_allowed = [](char c) {
        return is_ascii_letter(c) || is_ascii_digit(c) || std::string_view("_+-/").find(c) != std::string_view::npos;
    };
    return !name.empty() && name.size() <= 64 && name[0] >= 'A' && name[0] <= 'Z' &&
           name.find("//") == std::string_view::npos && std::ranges::all_of(name, is_allowed);
}

/// `GMT-08:00` or `UTC+3`, as Java's drivers send. As in POSIX, the offset counts west of Greenwich.
std::optional<cctz::time_zone> posix_zone(const std::string& name) {
    if (name.size() < 5 || !(name.starts_with("GMT") || name.starts_with("UTC")) ||
        (name[3] != '+' && name[3] != '-')) {
        return std::nullopt;
    }
    const std::string_view offset = std::string_view(name).substr(4);
    const std::string_view hours = offset.substr(0, offset.find(':'));
    const std::string_view minutes = hours.size() < offset.size() ? offset.substr(hours.size() + 1) : "0";
    const auto number = [](std::string_view digits) {
        const bool is_number = !digits.empty() && digits.size() <= 2 && std::ranges::all_of(digits, is_ascii_digit);
        return is_number ? std::stoi(std::string(digits)) : 100;
    };
    if (number(hours) > 15 || number(minutes) > 59) {
        return std::nullopt;
    }
    const cctz::seconds west(number(hours) * 3600 + number(minutes) * 60);
    return cctz::fixed_time_zone(name[3] == '+' ? -west : west);
}

cctz::time_zone load_zone(const std::string& name) {
    if (const std::optional<cctz::time_zone> fixed = posix_zone(name)) {
        return *fixed;
    }
    cctz::time_zone zone;
    if (!is_database_name(name) || !cctz::load_time_zone(name, &zone)) {
        throw Error(SqlState::invalid_parameter_value, "time zone {} is not recognized", quote_for_message(name))
            .with_hint("Use a name from the tz database, such as UTC or Europe/Lisbon.");
    }
    return zone;
}

}  // namespace

int days_in_month(int year, int month) {
    if (month == 2) {
        return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
    }
    return 30 + (month + month / 8) % 2;
}

/// The zone's offsets from 1900 to 2300 as a table. cctz answers for other years.
struct TimeZone::Rules {
    static constexpr std::int64_t first_instant = -2'208'988'800;
    static constexpr std::int64_t end_instant = 10'413'792'000;
    static constexpr unsigned span_bits = 21;  // About 24 days.

    struct Period {
        std::int64_t end;
        std::int32_t offset;
    };

    explicit Rules(cctz::time_zone loaded) : zone(loaded) {
        for (std::int64_t begin = first_instant; begin < end_instant; begin = periods.back().end) {
            periods.push_back({next_change(begin), zone.lookup(instant_at(begin)).offset});
        }
        std::uint16_t period = 0;
        for (std::int64_t begin = first_instant; begin < end_instant; begin += 1 << span_bits) {
            while (periods[period].end <= begin) {
                ++period;
            }
            first_period_of_span.push_back(period);
        }
    }

    std::int64_t next_change(std::int64_t after) const {
        cctz::time_zone::civil_transition change;
        if (!zone.next_transition(instant_at(after), &change)) {
            return end_instant;
        }
        return change.from - cctz::civil_second(1970) - zone.lookup(instant_at(after)).offset;
    }

    cctz::time_zone zone;
    std::vector<Period> periods;
    std::vector<std::uint16_t> first_period_of_span;
};

TimeZone::TimeZone(std::string name) : name_(std::move(name)), rules_(std::make_unique<Rules>(load_zone(name_))) {
    is_utc_ = rules_->periods.size() == 1 && rules_->periods[0].offset == 0;
}

TimeZone::~TimeZone() = default;

const TimeZone& TimeZone::named(std::string_view name) {
    static std::mutex mutex;
    static auto& zones = *new std::map<std::string, std::unique_ptr<TimeZone>, std::less<>>();
    const std::string key(equal_ignoring_case(name, "UTC") ? "UTC" : name);
    const std::scoped_lock lock(mutex);
    if (!zones.contains(key)) {
        zones.emplace(key, std::unique_ptr<TimeZone>(new TimeZone(key)));
    }
    return *zones.at(key);
}

const TimeZone& TimeZone::utc() {
    static const TimeZone& zone = named("UTC");
    return zone;
}

std::int32_t TimeZone::look_up_offset(std::int64_t instant) const {
    if (instant < Rules::first_instant || instant >= Rules::end_instant) [[unlikely]] {
        return rules_->zone.lookup(instant_at(instant)).offset;
    }
    const Rules::Period* period =
        &rules_->periods[rules_->first_period_of_span[(instant - Rules::first_instant) >> Rules::span_bits]];
    while (period->end <= instant) {
        ++period;
    }
    return period->offset;
}

TimeZone::Period TimeZone::period_at(std::int64_t instant) const {
    if (instant < Rules::first_instant || instant >= Rules::end_instant) {
        return {.begin = instant, .end = instant, .offset = look_up_offset(instant)};
    }
    const auto period = std::ranges::upper_bound(rules_->periods, instant, {}, &Rules::Period::end);
    return {.begin = period == rules_->periods.begin() ? Rules::first_instant : period[-1].end,
            .end = period->end,
            .offset = period->offset};
}

std::int64_t TimeZone::look_up_instant(std::int64_t local) const {
    const std::int32_t earlier_offset = look_up_offset(local - seconds_per_day);
    if (look_up_offset(local - earlier_offset) == earlier_offset) {
        return local - earlier_offset;
    }
    return local - look_up_offset(local + seconds_per_day);
}

}  // namespace howdah
