#pragma once
#include <chrono>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "core/error.h"
#include "core/parallel.h"
#include "mysql/fault.h"
#include "mysql/options.h"
#include "storage/state/object.h"

namespace howdah {
class Catalog;
}

namespace howdah::mysql {
class Connection;
class Mirror;

/// Throws an Error that says what to change, unless a copy could start from this source.
void check_source(const Options& options);

struct FollowerStatus {
    /// `connecting`, `snapshot` or `following`.
    std::string_view state = "connecting";
    /// Known only while it follows.
    std::optional<std::chrono::seconds> lag;
    std::string last_error;
    std::chrono::system_clock::time_point last_error_time;
};

/// The thread that keeps one copy up to date. After any error it starts again from what was committed, unless the
/// error is a Fault. Thread-safe.
class Follower {
public:
    Follower(Catalog& catalog, ObjectId database, Options options);
    ~Follower();

    /// Makes it drop what it has not committed, and pause as after an error.
    void interrupt();
    FollowerStatus status() const;

private:
    void run(const std::stop_token& end);
    /// Ends only by an exception, or to be tried again.
    void follow(const std::stop_token& stop);
    /// False if it takes a new snapshot to be sure.
    bool can_resume(Connection& source, Mirror& mirror, const std::stop_token& stop);
    void give_up(const Fault& fault);
    void report(std::string_view state, std::optional<std::chrono::seconds> lag = std::nullopt);
    void report_error(const Error& error);

    Catalog& catalog_;
    const ObjectId database_;
    const Options options_;
    Cancellation cancellation_;
    mutable std::mutex mutex_;
    std::stop_source attempt_;  // Guarded by mutex_.
    FollowerStatus status_;     // Guarded by mutex_.
    std::jthread thread_;
};

}  // namespace howdah::mysql
