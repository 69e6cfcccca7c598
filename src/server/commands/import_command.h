#pragma once
#include <optional>
#include <string>
#include <vector>

namespace howdah {

struct ImportOptions {
    std::vector<std::string> files;
    std::string table;
    std::string format;
    std::vector<std::string> settings;
    /// With none of these three: the usual server if it is running, and else the usual data folder.
    std::optional<std::string> data;
    std::optional<std::string> host;
    std::optional<std::string> port;
    std::string user = "default";
    std::string database = "default";
};

/// `howdah import`. With a table's name all files go into it, and otherwise each gets a table of its own.
void run_import(const ImportOptions& options);

}  // namespace howdah
