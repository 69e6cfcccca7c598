// What the commands share.
#pragma once
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/settings.h"

namespace howdah {

/// To the standard error, as `howdah: ` and the message, with its detail and its hint on lines of their own.
void print_message(const Error& message);

/// If the reader has gone, it throws ReaderGone.
void write_to_standard_output(std::string_view bytes);
struct ReaderGone : std::exception {};

/// ClickHouse's defaults, changed by each `name=value`.
Settings settings_from(const std::vector<std::string>& assignments);

}  // namespace howdah
