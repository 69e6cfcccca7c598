#pragma once
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/runner/process.h"

namespace howdah::testing {

/// The server under test: $HOWDAH_BIN, which CTest sets, else the release build's.
std::string server_program();

/// A new folder, removed with all that it holds.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    const std::filesystem::path& path() const { return path_; }
    /// Returns the file's path.
    std::string write(std::string_view name, std::string_view contents) const;

private:
    std::filesystem::path path_;
};

/// A running server with a fresh data folder, on ports that were free. Its log goes to the test's.
class TestServer {
public:
    /// With a `fixed_port`, that is its Postgres port after every start.
    explicit TestServer(std::vector<std::string> options = {}, int fixed_port = 0);

    /// Returns the exit status.
    int stop(int signal);
    void send_signal(int signal) const { process_->send_signal(signal); }
    void allow_writes(bool is_allowed) const { process_->allow_writes(is_allowed); }
    /// Starts it again on the same data, and on new ports.
    void start();
    bool is_running() const { return process_.has_value(); }

    std::filesystem::path data_folder() const { return folder_.path() / "data"; }
    int port() const { return port_; }
    int http_port() const { return http_port_; }
    /// For libpq.
    std::string connection_string() const;

private:
    std::vector<std::string> options_;
    int fixed_port_;
    ScratchFolder folder_;
    std::optional<Process> process_;
    int port_ = 0;
    int http_port_ = 0;
};

}  // namespace howdah::testing
