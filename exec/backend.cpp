#include "exec/backend.h"

#include <limits>

#include "catalog/catalog.h"
#include "core/error.h"
#include "core/parallel.h"
#include "core/socket.h"
#include "core/text.h"

namespace howdah {

Backend::Backend(Backends& all, std::string_view user, Cancellation& cancellation)
    : all_(all), cancellation_(cancellation), activity_{.user = std::string(user)} {
    activity_.started = activity_.state_changed = std::chrono::system_clock::now();
    const std::lock_guard lock(all_.mutex_);
    do {
        all_.last_process_id_ = all_.last_process_id_ % std::numeric_limits<std::int32_t>::max() + 1;
    } while (!all_.backends_.emplace(all_.last_process_id_, this).second);
    activity_.process_id = all_.last_process_id_;
}

Backend::~Backend() {
    const std::lock_guard lock(all_.mutex_);
    all_.backends_.erase(activity_.process_id);
}

std::optional<Activity::Time> Backend::transaction_start() const {
    const std::lock_guard lock(mutex_);
    return activity_.transaction_started;
}

Activity Backend::activity() const {
    const std::lock_guard lock(mutex_);
    return activity_;
}

QueryRunPtr Backend::running_query() const {
    const std::lock_guard lock(mutex_);
    return activity_.running;
}

void Backend::connect(const Peer& peer, std::function<void()> disconnect) {
    const std::lock_guard lock(mutex_);
    activity_.client_address = peer.address;
    activity_.client_port = peer.port;
    activity_.server_address = peer.server_address;
    activity_.server_port = peer.server_port;
    disconnect_ = std::move(disconnect);
}

void Backend::report_statement(std::string_view query) {
    const Activity::Time now = std::chrono::system_clock::now();
    const std::lock_guard lock(mutex_);
    activity_.transaction_started = activity_.transaction_started.value_or(now);
    activity_.query_started = activity_.state_changed = now;
    activity_.state = "active";
    activity_.query = query;
}

void Backend::begin_query(QueryRunPtr run) {
    end_query();
    run->number = ++all_.queries_begun_;
    const std::lock_guard lock(mutex_);
    activity_.running = std::move(run);
}

void Backend::end_query(const Error* error) {
    constexpr std::size_t max_message_bytes = 1024;
    LoggedQuery query;
    {
        const std::lock_guard lock(mutex_);
        query.run = std::move(activity_.running);
    }
    if (!query.run) {
        return;
    }
    query.ended = QueryRun::Clock::now();
    if (error != nullptr) {
        query.sqlstate = sqlstate_code(error->state());
        query.error = query.run->is_secret ? "" : error->message().substr(0, max_message_bytes);
        while (!is_valid_utf8(query.error)) {
            query.error.pop_back();
        }
    }
    all_.log_.add(std::move(query));
}

void Backend::report_idle(std::string_view state, bool is_in_transaction, std::string_view database,
                          std::string application) {
    const Activity::Time now = std::chrono::system_clock::now();
    const std::lock_guard lock(mutex_);
    if (!is_in_transaction) {
        activity_.transaction_started.reset();
    }
    activity_.state_changed = now;
    activity_.state = state;
    activity_.database = database;
    activity_.application = std::move(application);
}

std::int32_t Backends::process_id_of(LockManager::Holder holder) const {
    const std::lock_guard lock(mutex_);
    const auto found =
        std::ranges::find(backends_, holder, [](const auto& entry) { return entry.second->advisory_locks_.holder(); });
    return found == backends_.end() ? 0 : found->second->process_id();
}

std::vector<Activity> Backends::list() const {
    const std::lock_guard lock(mutex_);
    std::vector<Activity> activities;
    activities.reserve(backends_.size());
    for (const auto& [process_id, backend] : backends_) {
        activities.push_back(backend->activity());
    }
    return activities;
}

bool Backends::cancel_query(const Backend& sender, const std::string& query_id) {
    const RolePtr role = catalog_.find_role(sender.activity_.user);
    const std::lock_guard lock(mutex_);
    bool is_running = false;
    for (const auto& [process_id, target] : backends_) {
        const std::lock_guard target_lock(target->mutex_);
        const bool may_stop = role && (role->definition.is_superuser || target->activity_.user == role->name);
        if (may_stop && target != &sender && target->activity_.running && target->activity_.running->id() == query_id) {
            target->cancellation_.cancel();
            is_running = true;
        }
    }
    return is_running;
}

bool Backends::signal(const Backend& sender, std::int64_t process_id, Signal signal) {
    const RolePtr role = catalog_.find_role(sender.activity_.user);
    const std::lock_guard lock(mutex_);
    const auto found = backends_.find(process_id);
    if (found == backends_.end()) {
        return false;
    }
    Backend& target = *found->second;
    if (!role || (!role->definition.is_superuser && target.activity_.user != role->name)) {
        throw Error(SqlState::insufficient_privilege, "permission denied to stop another user's session");
    }
    const std::lock_guard target_lock(target.mutex_);
    if (signal == Signal::terminate && target.disconnect_) {
        target.disconnect_();
    }
    if (target.activity_.state == "active") {
        target.cancellation_.cancel();
    }
    return signal == Signal::cancel || target.disconnect_;
}

}  // namespace howdah
