// Sessions as other sessions see them: in pg_stat_activity, and to cancel or terminate.
#pragma once
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "exec/advisory_locks.h"
#include "exec/query_log.h"

namespace howdah {
class Backends;
class Cancellation;
class Catalog;
class Error;
struct Peer;
struct SystemTable;

/// What a session is doing.
struct Activity {
    using Time = std::chrono::system_clock::time_point;

    std::int32_t process_id = 0;
    std::string user;
    std::string database;
    std::string application;
    std::string client_address;
    int client_port = -1;
    std::string server_address;
    int server_port = -1;
    Time started;
    std::optional<Time> transaction_started;
    std::optional<Time> query_started;
    Time state_changed;
    std::string_view state = "idle";
    /// The latest statement.
    std::string query;
    /// Null unless a statement is running.
    QueryRunPtr running;

    std::string running_query_id() const { return running ? running->id() : ""; }
};

enum class Signal : std::uint8_t { cancel, terminate };

/// One session's entry in Backends, for as long as it lives. Thread-safe.
class Backend {
public:
    Backend(Backends& all, std::string_view user, Cancellation& cancellation);
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    ~Backend();

    std::int32_t process_id() const { return activity_.process_id; }
    Backends& all() const { return all_; }
    Activity activity() const;
    std::optional<Activity::Time> transaction_start() const;
    AdvisoryLocks& advisory_locks() { return advisory_locks_; }
    /// Null if there is none.
    QueryRunPtr running_query() const;

    /// `disconnect` may be called from any thread, and must not block.
    void connect(const Peer& peer, std::function<void()> disconnect);
    void report_statement(std::string_view query);
    /// Gives the run its number. The one before, if it has not been ended, has succeeded.
    void begin_query(QueryRunPtr run);
    /// Logs the running query, if there is one. `error` is null if it succeeded.
    void end_query(const Error* error = nullptr);
    void report_idle(std::string_view state, bool is_in_transaction, std::string_view database,
                     std::string application);

private:
    friend class Backends;

    Backends& all_;
    Cancellation& cancellation_;
    AdvisoryLocks advisory_locks_;
    mutable std::mutex mutex_;
    Activity activity_;                 // Guarded by mutex_, but for its process_id and user, which never change.
    std::function<void()> disconnect_;  // Guarded by mutex_.
};

/// All of an engine's sessions. Thread-safe.
class Backends {
public:
    explicit Backends(const Catalog& catalog) : catalog_(catalog) {}

    Activity::Time started() const { return started_; }
    std::vector<Activity> list() const;
    /// Of the session that holds advisory locks under this name; 0 if it has ended.
    std::int32_t process_id_of(LockManager::Holder holder) const;
    /// Whether the signal could be given. Throws unless `sender` is of the same user or of a superuser.
    bool signal(const Backend& sender, std::int64_t process_id, Signal signal);
    /// Whether another session was running a query of this id, which `sender` may stop.
    bool cancel_query(const Backend& sender, const std::string& query_id);

    const QueryLog& log() const { return log_; }

private:
    friend class Backend;

    const Catalog& catalog_;
    QueryLog log_;
    std::atomic<std::uint64_t> queries_begun_ = 0;
    Activity::Time started_ = std::chrono::system_clock::now();
    mutable std::mutex mutex_;
    std::map<std::int64_t, Backend*> backends_;  // Guarded by mutex_.
    std::int32_t last_process_id_ = 0;           // Guarded by mutex_.
};

SystemTable make_activity_table(const Backends& backends);

}  // namespace howdah
