#pragma once
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "cluster/configuration.h"
#include "cluster/zookeeper/session.h"
#include "storage/state/background.h"

namespace howdah::cluster {

using SessionPointer = std::shared_ptr<ZooKeeperSession>;

/// Keeps a session open, and begins a new one whenever it ends. Host names are resolved each time. Thread-safe.
class ZooKeeper {
public:
    explicit ZooKeeper(const Configuration& configuration);
    ~ZooKeeper();

    /// Waits a moment for one if need be, and then throws `zookeeper_unreachable`.
    SessionPointer session();
    /// For reads, which must not be slowed while ZooKeeper is down. It waits only if the server has just started, or
    /// the last session has just ended.
    SessionPointer session_at_hand();
    bool is_connected() const;

    /// `listener` is called, on any thread, for each event of a session. It must be quick. It may be empty.
    void listen(std::function<void()> listener);
    /// Ends the session, and begins no other.
    void close();

private:
    SessionPointer await_session(Clock::duration least_patience);
    void notice_event();
    Clock::time_point renew_session();

    const std::string hosts_;
    const std::string password_;
    mutable std::mutex mutex_;  // Guards the rest.
    std::condition_variable changed_;
    std::function<void()> listener_;
    SessionPointer session_;
    Clock::time_point session_begun_;
    Clock::time_point expected_by_;  // `never` while it is connected.
    BackgroundWorker worker_;
};

}  // namespace howdah::cluster
