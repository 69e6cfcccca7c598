#include "http/session_pool.h"

#include <algorithm>

namespace howdah::http {
namespace {

constexpr std::size_t max_sessions = 10'000;

}  // namespace

SessionPool::Lease::Lease(SessionPool& pool, const Request& request)
    : pool_(pool), request_(request), session_(request.session_id.empty() ? pool.open(request) : pool.take(request)) {}

SessionPool::Lease::~Lease() {
    if (!request_.session_id.empty()) {
        pool_.put_back(request_, std::move(session_));
    }
}

SessionPool::SessionPool(Engine& engine, Settings defaults)
    : engine_(engine),
      defaults_(std::move(defaults)),
      reaper_([this](const std::stop_token& stop) { end_expired_sessions(stop); }) {}

std::unique_ptr<Session> SessionPool::open(const Request& request) const {
    return std::make_unique<Session>(engine_, request.user, request.database.empty() ? "default" : request.database,
                                     defaults_);
}

std::unique_ptr<Session> SessionPool::take(const Request& request) {
    const std::lock_guard lock(mutex_);
    const std::pair key(request.user, request.session_id);
    if (const auto found = entries_.find(key); found != entries_.end()) {
        if (!found->second.session) {
            throw Error(SqlState::object_in_use, "session \"{}\" is in use by another request", request.session_id);
        }
        return std::exchange(found->second, {}).session;
    }
    if (request.session_check) {
        throw Error(SqlState::undefined_object, "session \"{}\" does not exist or has expired", request.session_id);
    }
    if (entries_.size() >= max_sessions) {
        throw Error(SqlState::too_many_connections, "the server has its limit of {} HTTP sessions", max_sessions);
    }
    auto session = open(request);
    entries_.try_emplace(key);
    return session;
}

void SessionPool::put_back(const Request& request, std::unique_ptr<Session> session) {
    if (request.closes_session) {
        session.reset();
        const std::lock_guard lock(mutex_);
        entries_.erase({request.user, request.session_id});
        return;
    }
    std::chrono::milliseconds patience = request.session_timeout;
    if (const auto limit = session->settings().idle_in_transaction_session_timeout;
        limit.count() != 0 && session->status() != TransactionStatus::idle) {
        patience = std::min(patience, limit);
    }
    const Clock::time_point expiry = Clock::now() + patience;
    const std::lock_guard lock(mutex_);
    entries_[{request.user, request.session_id}] = {std::move(session), expiry};
    if (expiry < next_expiry_) {
        next_expiry_ = expiry;
        expiry_moved_.notify_one();
    }
}

void SessionPool::end_expired_sessions(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
        std::erase_if(entries_, [now = Clock::now()](const auto& entry) { return entry.second.expiry <= now; });
        Clock::time_point earliest = Clock::time_point::max();
        for (const auto& [key, entry] : entries_) {
            earliest = std::min(earliest, entry.expiry);
        }
        next_expiry_ = earliest;
        expiry_moved_.wait_until(lock, stop, earliest, [&] { return next_expiry_ != earliest; });
    }
}

}  // namespace howdah::http
