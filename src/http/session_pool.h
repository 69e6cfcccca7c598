#pragma once
#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "exec/session.h"
#include "http/request.h"

namespace howdah::http {

/// The sessions that last between requests, by user and session_id. One that stays unused for its timeout is ended,
/// which rolls back its transaction. Thread-safe.
class SessionPool {
public:
    /// One request's use of a session. Without a session_id, the session ends with it.
    class Lease {
    public:
        /// Throws object_in_use if another request has the session.
        Lease(SessionPool& pool, const Request& request);
        Lease(const Lease&) = delete;
        Lease& operator=(const Lease&) = delete;
        ~Lease();

        Session& session() const { return *session_; }

    private:
        SessionPool& pool_;
        const Request& request_;
        std::unique_ptr<Session> session_;
    };

    SessionPool(Engine& engine, Settings defaults);

private:
    using Clock = std::chrono::steady_clock;
    struct Entry {
        std::unique_ptr<Session> session;  // Null while a request has it.
        Clock::time_point expiry = Clock::time_point::max();
    };

    std::unique_ptr<Session> open(const Request& request) const;
    std::unique_ptr<Session> take(const Request& request);
    void put_back(const Request& request, std::unique_ptr<Session> session);
    void end_expired_sessions(const std::stop_token& stop);

    Engine& engine_;
    const Settings defaults_;
    std::mutex mutex_;
    std::condition_variable_any expiry_moved_;
    std::map<std::pair<std::string, std::string>, Entry> entries_;  // Guarded by mutex_.
    Clock::time_point next_expiry_ = Clock::time_point::max();      // Guarded by mutex_. No entry expires earlier.
    std::jthread reaper_;
};

}  // namespace howdah::http
