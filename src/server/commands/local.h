#pragma once
#include <optional>
#include <string>
#include <vector>

namespace howdah {

struct LocalOptions {
    /// If there is none, statements come from the standard input.
    std::optional<std::string> query;
    /// By default a table for a terminal, and TabSeparated for anything else.
    std::optional<std::string> format;
    /// If there is none, tables last until the command ends.
    std::optional<std::string> data;
    std::vector<std::string> settings;
};

/// `howdah local`. At a terminal it goes on after an error, and otherwise it throws the first.
/// Requires: `prepare_process` has been called.
void run_local(const LocalOptions& options);

}  // namespace howdah
