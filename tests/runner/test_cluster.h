#pragma once
#include <cstddef>
#include <deque>
#include <optional>
#include <string>

#include "tests/runner/test_server.h"

namespace howdah::testing {

/// A port on loopback that the system gives to nobody else, while a server may listen on it, stop and listen again.
class ReservedPort {
public:
    ReservedPort();
    ReservedPort(const ReservedPort&) = delete;
    ReservedPort& operator=(const ReservedPort&) = delete;
    ~ReservedPort();

    int number() const { return number_; }

private:
    int descriptor_;
    int number_ = 0;
};

/// A running ZooKeeper with fresh data.
class TestZooKeeper {
public:
    TestZooKeeper() { start(); }

    /// Returns before it takes connections.
    void start();
    void kill() { process_.reset(); }
    void send_signal(int signal) const { process_.value().send_signal(signal); }
    /// Requires: it is not running.
    void lose_data() const;

    int port() const { return port_.number(); }
    std::filesystem::path data_folder() const { return folder_.path() / "data"; }

private:
    ReservedPort port_;
    ScratchFolder folder_;
    std::optional<Process> process_;
};

/// ZooKeeper and four servers that are connected to it. tests/README.md lists their clusters and macros.
class TestCluster {
public:
    static constexpr std::size_t size = 4;

    TestCluster();

    TestZooKeeper& zookeeper() { return zookeeper_; }
    /// They count from 1.
    TestServer& node(std::size_t number) { return nodes_.at(number - 1); }
    /// Waits until the nodes that are running are connected to ZooKeeper.
    void await_zookeeper();

private:
    std::string configuration(std::size_t index) const;

    TestZooKeeper zookeeper_;
    ScratchFolder folder_;
    std::deque<ReservedPort> ports_{size};
    std::deque<TestServer> nodes_;
};

}  // namespace howdah::testing
