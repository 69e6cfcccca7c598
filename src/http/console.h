// The console's files, which are built into the program.
#pragma once
#include <span>
#include <string_view>

#include "http/exchange.h"

namespace howdah::http {

struct ConsoleFile {
    std::string_view name;
    std::span<const unsigned char> bytes;
};

/// The file that a request asks for, or null. `/` is the page only for a browser, since health checks ask for it too.
const ConsoleFile* find_console_file(const Exchange& exchange);
void write_console_file(const ConsoleFile& file, Exchange& exchange);

}  // namespace howdah::http
