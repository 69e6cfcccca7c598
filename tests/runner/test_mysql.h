#pragma once
#include <optional>
#include <string>
#include <vector>

#include "tests/runner/test_cluster.h"

namespace howdah::testing {

/// A running source for MaterializeMySQL, with fresh data and a row binlog, where `root` needs no password.
/// It is Debian's MariaDB, or MySQL if $HOWDAH_MYSQLD names its `mysqld`.
class TestMySql {
public:
    explicit TestMySql(std::vector<std::string> options = {});

    /// Returns once it takes connections.
    void start();
    void stop(int signal);

    bool is_mariadb() const { return program_.ends_with("mariadbd"); }
    /// `host:port`.
    std::string address() const;

    /// Runs statements in one session, and gives their rows with tabs between the cells. Throws if one fails.
    std::string run(const std::string& sql) const;
    /// Goes on after those that fail, and tells of none.
    void attempt(const std::string& sql) const;

private:
    std::vector<std::string> server_command() const;
    std::vector<std::string> client_command(const std::string& sql) const;

    std::string program_;
    std::vector<std::string> options_;
    ReservedPort port_;
    ScratchFolder folder_;
    std::optional<Process> process_;
};

}  // namespace howdah::testing
