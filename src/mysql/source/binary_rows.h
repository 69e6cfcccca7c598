// Rows by the binary protocol, which spares the source the printing of numbers and times, and Howdah their parsing.
#pragma once
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "mysql/source/connection.h"
#include "mysql/source/values.h"

namespace howdah::mysql {

/// Integers and floats are their little-endian bytes, dates and times are for the functions below, and the rest is
/// text. A NULL has no data pointer.
using Cells = std::span<const std::string_view>;

/// Gives each row of a SELECT to `take` as it arrives. If that throws a Fault, the rest is read and dropped. After
/// anything else but a SourceError the connection is of no more use.
void stream_rows(Connection& source, const std::string& sql, const std::function<void(Cells)>& take);

ClockReading reading_in_cell(std::string_view cell);
/// Microseconds, which may be negative or more than a day.
std::int64_t time_in_cell(std::string_view cell);

}  // namespace howdah::mysql
