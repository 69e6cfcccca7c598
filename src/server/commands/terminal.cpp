#include "server/commands/terminal.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "core/ascii.h"

namespace howdah {

void print_message(const Error& message) {
    const bool is_remark = message.state() == SqlState::successful_completion || message.state() == SqlState::warning;
    fmt::print(stderr, "howdah: {}{}\n", is_remark ? "note: " : "", message.message());
    const bool names_setting = message.hint().find("input_format_") != std::string::npos;
    for (const std::string& sentence :
         {message.detail(), message.hint() + (names_setting ? " (--set NAME=VALUE)" : "")}) {
        if (!sentence.empty()) {
            fmt::print(stderr, "{}\n", sentence);
        }
    }
}

void write_to_standard_output(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(STDOUT_FILENO, bytes.data(), bytes.size());
        if (count < 0 && errno == EPIPE) {
            throw ReaderGone();
        }
        if (count < 0) {
            throw Error(SqlState::io_error, "could not write the output: {}", std::generic_category().message(errno));
        }
        bytes.remove_prefix(count);
    }
}

Settings settings_from(const std::vector<std::string>& assignments) {
    Settings settings;
    for (const std::string_view assignment : assignments) {
        const std::size_t equals = assignment.find('=');
        if (equals == std::string_view::npos) {
            throw Error(SqlState::syntax_error, "--set takes NAME=VALUE, not \"{}\"", assignment);
        }
        settings.set(trim_spaces(assignment.substr(0, equals)), assignment.substr(equals + 1));
    }
    return settings;
}

}  // namespace howdah
