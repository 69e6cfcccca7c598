// The binlog's packed forms of decimals, times and JSON.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "core/calendar.h"

namespace howdah::mysql {

/// What a calendar and a clock show. MySQL allows dates that do not exist, and zeros for any part.
struct ClockReading {
    CivilDate date;
    std::int64_t microseconds = 0;  // Since midnight.
};

/// With all the digits of its scale, as the source prints it.
std::string unpack_decimal(std::string_view bytes, unsigned precision, unsigned scale);

ClockReading unpack_date(std::string_view bytes);
ClockReading unpack_date_time(std::string_view bytes);
/// Microseconds since 1970.
std::int64_t unpack_timestamp(std::string_view bytes);
/// Microseconds, which may be negative or more than a day.
std::int64_t unpack_time(std::string_view bytes);

/// The form that MySQL computes with and keeps in JSON: the fields of a date and a time above 24 bits of microseconds.
ClockReading date_time_of_fields(std::int64_t fields);
std::int64_t time_of_fields(std::int64_t fields);

/// `-838:59:59.000000`.
std::string time_text(std::int64_t microseconds);
std::string date_text(CivilDate date);

/// MySQL's binary JSON as the text that MySQL prints for it.
std::string unpack_json(std::string_view bytes);

}  // namespace howdah::mysql
