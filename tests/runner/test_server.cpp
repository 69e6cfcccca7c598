#include "tests/runner/test_server.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <cstdlib>
#include <fstream>
#include <stdexcept>

namespace howdah::testing {

std::string server_program() {
    const char* named = std::getenv("HOWDAH_BIN");
    return named != nullptr ? named : "build/release/howdah";
}

ScratchFolder::ScratchFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "howdah-test-XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr) {
        throw std::runtime_error("cannot create " + pattern);
    }
    path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::write(std::string_view name, std::string_view contents) const {
    std::ofstream(path_ / name) << contents;
    return path_ / name;
}

TestServer::TestServer(std::vector<std::string> options, int fixed_port)
    : options_(std::move(options)), fixed_port_(fixed_port) {
    start();
}

int TestServer::stop(int signal) {
    process_->send_signal(signal);
    const int status = process_->wait();
    process_.reset();
    return status;
}

void TestServer::start() {
    std::vector<std::string> command = {
        server_program(), "serve", "--data", data_folder(), fmt::format("--port={}", fixed_port_), "--http-port=0"};
    command.insert(command.end(), options_.begin(), options_.end());
    process_.emplace(command, Process::Capture::output);
    while (const auto line = process_->read_line()) {
        RE2::PartialMatch(*line, R"(psql .* -p (\d+))", &port_);
        if (RE2::PartialMatch(*line, R"(curl http://.*:(\d+)/)", &http_port_)) {
            return;
        }
    }
    throw std::runtime_error(fmt::format("the server ended with status {} as it started", process_->wait()));
}

std::string TestServer::connection_string() const {
    return fmt::format("host=127.0.0.1 port={} user=default dbname=default client_encoding=UTF8", port_);
}

}  // namespace howdah::testing
