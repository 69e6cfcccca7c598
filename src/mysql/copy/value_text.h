// Reads values in the forms that MySQL prints. Each function gives nothing for any other text.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "core/numeric.h"
#include "mysql/source/values.h"

namespace howdah::mysql {

/// The number times 10^scale, rounded half away from zero.
std::optional<Int128> parse_decimal(std::string_view text, unsigned scale);
/// The same number with exactly `scale` digits after its point, if that loses none.
std::optional<std::string> rescale_decimal(std::string_view text, unsigned scale);
std::optional<double> parse_real(std::string_view text);

/// A date, perhaps with a time.
std::optional<ClockReading> parse_reading(std::string_view text);
/// Microseconds.
std::optional<std::int64_t> parse_time(std::string_view text);

/// The big-endian bytes of a UUID, or of an address of so many bytes.
std::optional<std::string> parse_uuid(std::string_view text);
std::optional<std::string> parse_address(std::string_view text, std::size_t bytes);

}  // namespace howdah::mysql
