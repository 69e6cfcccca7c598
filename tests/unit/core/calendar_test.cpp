#include "core/calendar.h"

#include <cctz/time_zone.h>
#include <doctest/doctest.h>

#include "core/error.h"

namespace howdah {
namespace {

TEST_CASE("days and dates agree with cctz") {
    for (std::int32_t days = -800'000; days < 3'000'000; days += 37) {
        const cctz::civil_day expected = cctz::civil_day(1970) + days;
        const CivilDate date = civil_from_days(days);
        REQUIRE(std::tuple(date.year, date.month, date.day) ==
                std::tuple(expected.year(), expected.month(), expected.day()));
        REQUIRE(days_from_civil(date) == days);
        REQUIRE(days_in_month(date.year, date.month) == (cctz::civil_day(cctz::civil_month(expected) + 1) - 1).day());
    }
}

TEST_CASE("a zone's table agrees with cctz") {
    for (const char* name : {"America/New_York", "Australia/Lord_Howe", "Pacific/Apia", "Africa/Casablanca"}) {
        CAPTURE(name);
        const TimeZone& zone = TimeZone::named(name);
        cctz::time_zone reference;
        REQUIRE(cctz::load_time_zone(name, &reference));
        for (std::int64_t instant = -2'300'000'000; instant < 11'000'000'000; instant += 200'003) {
            const cctz::time_point<cctz::seconds> time{cctz::seconds(instant)};
            REQUIRE(zone.offset_at(instant) == reference.lookup(time).offset);
            const auto earliest = reference.lookup(reference.lookup(time).cs).pre;
            REQUIRE(zone.from_local(zone.to_local(instant)) == earliest.time_since_epoch().count());
        }
    }
}

TEST_CASE("a zone's name is never a path") {
    for (const char* name : {"", "/usr/share/zoneinfo/Japan", "Asia/../Japan", "localtime", "file:Japan", "Asia"}) {
        CHECK_THROWS_AS(TimeZone::named(name), Error);
    }
}

}  // namespace
}  // namespace howdah
