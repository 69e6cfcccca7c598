#include "tests/runner/test_mysql.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include "tests/runner/text.h"

namespace howdah::testing {

static std::string source_program() {
    const char* named = std::getenv("HOWDAH_MYSQLD");
    return named != nullptr ? named : "/usr/sbin/mariadbd";
}

static std::string output_of(std::vector<std::string> command) {
    Outcome outcome = run_to_end(std::move(command));
    if (outcome.status != 0) {
        throw std::runtime_error(outcome.output);
    }
    return std::move(outcome.output);
}

TestMySql::TestMySql(std::vector<std::string> options) : program_(source_program()), options_(std::move(options)) {
    std::vector<std::string> install = server_command();
    if (is_mariadb()) {
        install.front() = "mariadb-install-db";
        install.insert(install.end(), {"--auth-root-authentication-method=normal", "--skip-test-db"});
    } else {
        install.emplace_back("--initialize-insecure");
    }
    output_of(install);
    start();
}

std::vector<std::string> TestMySql::server_command() const {
    const std::string folder = folder_.path();
    std::vector<std::string> command = {program_,
                                        "--no-defaults",
                                        "--datadir=" + folder + "/data",
                                        "--tmpdir=" + folder,
                                        "--log-error=" + folder + "/log",
                                        "--innodb-buffer-pool-size=32M",
                                        "--innodb-flush-log-at-trx-commit=2",
                                        is_mariadb() ? "--innodb-log-file-size=8M" : "--innodb-redo-log-capacity=8M"};
    if (::geteuid() == 0) {
        command.emplace_back("--user=root");
    }
    return command;
}

std::vector<std::string> TestMySql::client_command(const std::string& sql) const {
    // Only for statements that it reads as its input does the client go on after an error.
    return {"sh",
            "-c",
            R"(printf %s "$0" | exec mariadb "$@")",
            sql,
            "--no-defaults",
            "--socket=" + folder_.path().string() + "/socket",
            "--user=root",
            "--default-character-set=utf8mb4",
            "--batch",
            "--skip-column-names",
            "--comments",
            "--skip-reconnect"};
}

void TestMySql::start() {
    std::vector<std::string> command = server_command();
    command.insert(command.end(), {"--bind-address=127.0.0.1", fmt::format("--port={}", port_.number()),
                                   "--socket=" + folder_.path().string() + "/socket", "--server-id=1",
                                   "--log-bin=binlog", "--binlog-format=ROW", "--sync-binlog=0",
                                   "--character-set-server=utf8mb4", "--default-time-zone=+00:00"});
    if (!is_mariadb()) {
        command.insert(command.end(),
                       {"--gtid-mode=ON", "--enforce-gtid-consistency=ON", "--mysqlx=OFF", "--performance-schema=OFF"});
    }
    command.insert(command.end(), options_.begin(), options_.end());
    process_.emplace(command, Process::Capture::output_and_errors);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(120);
    while (run_to_end(client_command("DO 0")).status != 0) {
        if (std::chrono::steady_clock::now() > deadline) {
            throw std::runtime_error("the source has not started:\n" + read_file(folder_.path() / "log"));
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
}

void TestMySql::stop(int signal) {
    process_.value().send_signal(signal);
    process_.value().wait();
    process_.reset();
}

std::string TestMySql::address() const {
    return fmt::format("127.0.0.1:{}", port_.number());
}

std::string TestMySql::run(const std::string& sql) const {
    return output_of(client_command(sql));
}

void TestMySql::attempt(const std::string& sql) const {
    std::vector<std::string> command = client_command(sql);
    command.emplace_back("--force");
    run_to_end(command);
}

}  // namespace howdah::testing
