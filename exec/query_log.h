#pragma once
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/memory.h"

namespace howdah {
class Backends;
struct SystemTable;

/// One run of a statement. Once it is shared, only the counts change.
struct QueryRun {
    using Clock = std::chrono::system_clock;

    /// The client's, or else a UUID that is made of `number`.
    std::string id() const;

    std::uint64_t number = 0;
    std::string given_id;
    std::string user;
    std::string database;
    /// As pg_stat_activity shows it: cut short, and never with a password.
    std::string text;
    std::string_view kind;
    bool is_secret = false;
    Clock::time_point started = Clock::now();
    std::atomic<std::uint64_t> rows_read = 0;
    /// What its scans have set out to read so far, and what they have been through.
    std::atomic<std::uint64_t> rows_to_scan = 0;
    std::atomic<std::uint64_t> rows_scanned = 0;
    std::atomic<std::uint64_t> written_rows = 0;
    std::atomic<std::uint64_t> result_rows = 0;
    MemoryUsage memory;
};
using QueryRunPtr = std::shared_ptr<QueryRun>;

struct LoggedQuery {
    QueryRunPtr run;
    QueryRun::Clock::time_point ended;
    std::string_view sqlstate;  // Empty if it succeeded.
    std::string error;

    double seconds() const { return std::chrono::duration<double>(ended - run->started).count(); }
};

/// Sums over all the queries that have ended.
struct QueryTotals {
    static constexpr std::array bucket_seconds = {0.001, 0.01, 0.1, 1.0, 10.0, 100.0};

    void add(const LoggedQuery& query);

    std::uint64_t queries = 0;
    std::uint64_t failed = 0;
    std::uint64_t slow = 0;
    std::uint64_t read_rows = 0;
    std::uint64_t written_rows = 0;
    double seconds = 0;
    /// For each of `bucket_seconds`, the queries that took no longer.
    std::array<std::uint64_t, bucket_seconds.size()> within{};
};

/// Queries that take this long or longer are written to the server's log. Zero, as at the start, is for none.
void set_slow_query_time(std::chrono::milliseconds time);

/// The latest queries that have ended, in memory. Thread-safe.
class QueryLog {
public:
    static constexpr std::size_t capacity = 10'000;

    void add(LoggedQuery query);
    /// Oldest first.
    std::vector<LoggedQuery> list() const;
    QueryTotals totals() const;

private:
    mutable std::mutex mutex_;
    std::deque<LoggedQuery> queries_;  // Guarded by mutex_.
    QueryTotals totals_;               // Guarded by mutex_.
};

/// Each user sees their own queries, and a superuser all.
SystemTable make_processes_table(const Backends& backends);
SystemTable make_query_log_table(const QueryLog& log);

}  // namespace howdah
