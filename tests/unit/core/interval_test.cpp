#include "core/interval.h"

#include <doctest/doctest.h>

namespace howdah {
namespace {

std::string reread(std::string_view text) {
    const std::optional<Interval> interval = parse_interval(text);
    return interval ? interval_text(Interval::unpack(interval->pack())) : "refused";
}

TEST_CASE("intervals are read and written as in PostgreSQL") {
    CHECK(reread("1 year 2 mons 3 days 04:05:06.5") == "1 year 2 mons 3 days 04:05:06.5");
    CHECK(reread("1.5 hours ago") == "-01:30:00");
    CHECK(reread("5m") == "00:05:00");
    CHECK(reread("P1Y2M3DT4H5M") == "1 year 2 mons 3 days 04:05:00");
    CHECK(reread("-1 day +2 hours") == "-1 days +02:00:00");
    CHECK(reread("1.5 months") == "1 mon 15 days");
    CHECK(reread("1.1 years") == "1 year 1 mon");
    CHECK(reread("90") == "00:01:30");
    CHECK(reread("0 days") == "00:00:00");
    CHECK(reread("-00:00:00.25") == "-00:00:00.25");
    CHECK(reread("2 weeks 100 ms") == "14 days 00:00:00.1");
    CHECK(reread("1h30m") == "01:30:00");
    for (const char* text : {"", "day", "1 fortnight", "1:60", "3000000000 days"}) {
        CHECK(reread(text) == "refused");
    }
}

TEST_CASE("packed intervals order by length") {
    CHECK(Interval{.days = -1}.pack() < Interval{}.pack());
    CHECK(Interval{.days = 29}.pack() < Interval{.months = 1}.pack());
    CHECK(Interval{.months = 1}.pack() < Interval{.days = 30, .microseconds = 1}.pack());
}

}  // namespace
}  // namespace howdah
