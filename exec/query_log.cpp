#include "exec/query_log.h"

#include <spdlog/spdlog.h>

#include <random>

#include "catalog/login.h"
#include "catalog/system_table.h"
#include "catalog/transaction.h"
#include "core/escaping.h"
#include "core/hash.h"
#include "exec/backend.h"

namespace howdah {
namespace {

using Row = const LoggedQuery&;
using Column = SystemColumn<LoggedQuery>;

std::atomic<std::chrono::milliseconds> slow_query_time;

bool is_slow(Row query) {
    const std::chrono::milliseconds threshold = slow_query_time;
    return threshold.count() != 0 && query.ended - query.run->started >= threshold;
}

/// One line, whatever the texts hold.
void log_slow(Row query) {
    const QueryRun& run = *query.run;
    const auto quoted = [](std::string_view text) { return quote_with_backslashes(text, '"'); };
    spdlog::warn(
        "slow query: seconds={:.3f} read_rows={} written_rows={} sqlstate={} user={} database={} id={} query={}",
        query.seconds(), run.rows_scanned.load(), run.written_rows.load(),
        query.sqlstate.empty() ? "00000" : query.sqlstate, quoted(run.user), quoted(run.database), quoted(run.id()),
        quoted(run.text));
}

std::vector<LoggedQuery> visible(std::vector<LoggedQuery> queries, Transaction& transaction) {
    if (!transaction.rights().is_superuser()) {
        std::erase_if(queries, [&](Row row) { return row.run->user != transaction.login().user().name; });
    }
    return queries;
}

template <typename Unit>
Value count_of(QueryRun::Clock::duration time) {
    return Value::integer(std::max<std::int64_t>(duration_cast<Unit>(time).count(), 0));
}

std::vector<Column> common_columns() {
    return {
        {"query_id", TypeId::string, "The client's name for it, or else a UUID.",
         [](Row row) { return Value::string(row.run->id()); }},
        {"user", TypeId::string, "Who ran it.", [](Row row) { return Value::string(row.run->user); }},
        {"current_database", TypeId::string, "Where it ran.", [](Row row) { return Value::string(row.run->database); }},
        {"query", TypeId::string, "Its first 1,024 bytes.", [](Row row) { return Value::string(row.run->text); }},
        {"query_kind", TypeId::string, "Select, Insert, Alter or Other.",
         [](Row row) { return Value::string(std::string(row.run->kind)); }},
        {"written_rows", TypeId::uint64, "The rows that it has inserted, those of views included.",
         [](Row row) { return Value::integer(row.run->written_rows.load()); }},
        {"is_initial_query", TypeId::uint8, "Whether a client sent it.", [](Row) { return Value::integer(1); }}};
}

}  // namespace

std::string QueryRun::id() const {
    static const std::uint64_t of_process = std::mt19937_64(std::random_device{}())();
    if (!given_id.empty()) {
        return given_id;
    }
    const std::uint64_t random = combine_hashes(of_process, number);
    return fmt::format("{:08x}-{:04x}-4{:03x}-8{:03x}-{:012x}", random >> 32, random >> 16 & 0xffff, random & 0xfff,
                       of_process & 0xfff, number);
}

void QueryTotals::add(const LoggedQuery& query) {
    ++queries;
    failed += query.sqlstate.empty() ? 0 : 1;
    slow += is_slow(query) ? 1 : 0;
    read_rows += query.run->rows_scanned;
    written_rows += query.run->written_rows;
    seconds += query.seconds();
    for (std::size_t bucket = 0; bucket < within.size(); ++bucket) {
        within[bucket] += query.seconds() <= bucket_seconds[bucket] ? 1 : 0;
    }
}

void set_slow_query_time(std::chrono::milliseconds time) {
    slow_query_time = time;
}

void QueryLog::add(LoggedQuery query) {
    if (is_slow(query)) {
        log_slow(query);
    }
    const std::lock_guard lock(mutex_);
    totals_.add(query);
    queries_.push_back(std::move(query));
    if (queries_.size() > capacity) {
        queries_.pop_front();
    }
}

std::vector<LoggedQuery> QueryLog::list() const {
    const std::lock_guard lock(mutex_);
    return {queries_.begin(), queries_.end()};
}

QueryTotals QueryLog::totals() const {
    const std::lock_guard lock(mutex_);
    return totals_;
}

SystemTable make_processes_table(const Backends& backends) {
    const auto running = [&backends](Transaction& transaction) {
        std::vector<LoggedQuery> queries;
        for (const Activity& activity : backends.list()) {
            if (activity.running) {
                queries.push_back({activity.running, QueryRun::Clock::now()});
            }
        }
        return visible(std::move(queries), transaction);
    };
    std::vector<Column> columns = common_columns();
    columns.push_back({"elapsed", TypeId::float64, "The seconds since it began.",
                       [](Row row) { return Value::real(row.seconds()); }});
    columns.push_back({"read_rows", TypeId::uint64, "The rows of tables that it has been through.",
                       [](Row row) { return Value::integer(row.run->rows_scanned.load()); }});
    columns.push_back({"total_rows_approx", TypeId::uint64, "The rows that the scans which have begun will read.",
                       [](Row row) { return Value::integer(row.run->rows_to_scan.load()); }});
    columns.push_back({"memory_usage", TypeId::int64, "About how many bytes it holds.",
                       [](Row row) { return Value::integer(row.run->memory.latest.load()); }});
    columns.push_back({"peak_memory_usage", TypeId::int64, "The most that it has held.",
                       [](Row row) { return Value::integer(row.run->memory.peak.load()); }});
    return make_system_table<LoggedQuery>("processes", "The queries that are running.", running, std::move(columns));
}

SystemTable make_query_log_table(const QueryLog& log) {
    using namespace std::chrono;
    const Type outcome = Type::enumeration(
        TypeId::enum8,
        {{"QueryStart", 1}, {"QueryFinish", 2}, {"ExceptionBeforeStart", 3}, {"ExceptionWhileProcessing", 4}});
    std::vector<Column> columns = {
        {"type", outcome, "QueryFinish, or ExceptionWhileProcessing if it failed.",
         [](Row row) { return Value::integer(row.sqlstate.empty() ? 2 : 4); }},
        {"event_date", TypeId::date, "The day, in UTC, on which it ended.",
         [](Row row) { return count_of<days>(row.ended.time_since_epoch()); }},
        {"event_time", TypeId::date_time, "When it ended.",
         [](Row row) { return count_of<seconds>(row.ended.time_since_epoch()); }},
        {"event_time_microseconds", Type::date_time64(6), "The same, more precisely.",
         [](Row row) { return count_of<microseconds>(row.ended.time_since_epoch()); }},
        {"query_start_time", TypeId::date_time, "When it began.",
         [](Row row) { return count_of<seconds>(row.run->started.time_since_epoch()); }},
        {"query_duration_ms", TypeId::uint64, "How long it took, with its commit.",
         [](Row row) { return count_of<milliseconds>(row.ended - row.run->started); }},
        {"read_rows", TypeId::uint64, "The rows that it read from tables.",
         [](Row row) { return Value::integer(row.run->rows_read.load()); }},
        {"result_rows", TypeId::uint64, "The rows that it gave.",
         [](Row row) { return Value::integer(row.run->result_rows.load()); }},
        {"memory_usage", TypeId::uint64, "About the most bytes that it held at once.",
         [](Row row) { return Value::integer(row.run->memory.peak.load()); }},
        {"sqlstate", TypeId::string, "The code of its error.",
         [](Row row) { return Value::string(std::string(row.sqlstate)); }},
        {"exception", TypeId::string, "The message of its error.", [](Row row) { return Value::string(row.error); }}};
    std::ranges::move(common_columns(), std::back_inserter(columns));
    return make_system_table<LoggedQuery>(
        "query_log", "The last 10,000 queries that have ended since the server started.",
        [&log](Transaction& transaction) { return visible(log.list(), transaction); }, std::move(columns));
}

}  // namespace howdah
