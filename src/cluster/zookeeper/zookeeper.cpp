#include "cluster/zookeeper/zookeeper.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "exec/passwords.h"

namespace howdah::cluster {

using namespace std::chrono_literals;

static constexpr auto first_connection_time = 5s;
static constexpr auto reconnection_time = 2s;
/// The library's own retries back off for seconds, so one that has not connected by now is replaced.
static constexpr auto attempt_time = 1500ms;
static constexpr auto pause_between_attempts = 200ms;

ZooKeeper::ZooKeeper(const Configuration& configuration)
    : hosts_(fmt::to_string(fmt::join(configuration.zookeeper_hosts, ","))),
      // ZooKeeper is sent the password as it is, so that must not give the secret away.
      password_(to_base64(hmac_sha256(configuration.secret, "zookeeper"))),
      expected_by_(Clock::now() + first_connection_time),
      worker_("connect to ZooKeeper", [this] { return renew_session(); }) {
    worker_.wake_by(Clock::now());
}

ZooKeeper::~ZooKeeper() {
    close();
}

SessionPointer ZooKeeper::session() {
    return await_session(reconnection_time);
}

SessionPointer ZooKeeper::session_at_hand() {
    return await_session({});
}

SessionPointer ZooKeeper::await_session(Clock::duration least_patience) {
    std::unique_lock lock(mutex_);
    const auto is_ready = [&] { return session_ && session_->is_connected(); };
    const Clock::time_point now = Clock::now();
    const Clock::time_point expected = expected_by_ == never ? now + reconnection_time : expected_by_;
    if (!changed_.wait_until(lock, std::max(expected, now + least_patience), is_ready)) {
        throw zookeeper_unreachable().with_detail("Its hosts are {}.", hosts_);
    }
    return session_;
}

bool ZooKeeper::is_connected() const {
    const std::lock_guard lock(mutex_);
    return session_ && session_->is_connected();
}

void ZooKeeper::listen(std::function<void()> listener) {
    const std::lock_guard lock(mutex_);
    listener_ = std::move(listener);
}

void ZooKeeper::close() {
    worker_.stop();
    SessionPointer last;  // Closing it waits for its events, which take the mutex.
    const std::lock_guard lock(mutex_);
    last.swap(session_);
    if (last) {
        last->end();
    }
    expected_by_ = Clock::now();
}

void ZooKeeper::notice_event() {
    const std::lock_guard lock(mutex_);
    worker_.wake_by(Clock::now());
    changed_.notify_all();
    if (listener_) {
        listener_();
    }
}

Clock::time_point ZooKeeper::renew_session() {
    std::unique_lock lock(mutex_);
    if (session_ && session_->is_connected()) {
        if (std::exchange(expected_by_, never) != never) {
            spdlog::info("connected to ZooKeeper at {}", hosts_);
        }
        return never;
    }
    if (expected_by_ == never) {
        spdlog::warn("lost the connection to ZooKeeper: replicated tables are read-only until it is back");
        expected_by_ = Clock::now() + reconnection_time;
    }
    if (session_) {
        const Clock::time_point due = session_begun_ + (session_->is_over() ? pause_between_attempts : attempt_time);
        if (Clock::now() < due) {
            return due;
        }
        session_->end();
    }
    lock.unlock();
    auto other = std::make_shared<ZooKeeperSession>(hosts_, password_, [this] { notice_event(); });
    lock.lock();
    session_.swap(other);
    session_begun_ = Clock::now();
    lock.unlock();
    notice_event();  // It may have connected already.
    return Clock::now();
}

}  // namespace howdah::cluster
