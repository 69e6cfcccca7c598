#include "exec/metrics_table.h"

#include <unistd.h>

#include <fstream>

#include "catalog/catalog.h"
#include "catalog/system/built_in.h"
#include "catalog/transaction.h"
#include "core/memory_limit.h"
#include "core/scratch_file.h"
#include "exec/backend.h"
#include "storage/state/store.h"
#include "storage/state/upkeep.h"

namespace howdah {
namespace {

struct Sample {
    std::string metric;
    std::string_view kind;
    std::string_view description;
    double value = 0;
    Value::List labels;
};
using Samples = std::vector<Sample>;

Value label(std::string name, std::string value) {
    return Value::list({Value::string(std::move(name)), Value::string(std::move(value))});
}

void add_counter(Samples& samples, std::string metric, std::string_view description, std::uint64_t value) {
    samples.push_back({std::move(metric), "counter", description, static_cast<double>(value)});
}

void add_gauge(Samples& samples, std::string metric, std::string_view description, std::uint64_t value,
               Value::List labels = {}) {
    samples.push_back({std::move(metric), "gauge", description, static_cast<double>(value), std::move(labels)});
}

void add_query_totals(Samples& samples, const QueryTotals& totals) {
    add_counter(samples, "queries_total", "Statements that have ended.", totals.queries);
    add_counter(samples, "failed_queries_total", "Statements that have failed.", totals.failed);
    add_counter(samples, "slow_queries_total", "Statements that took slow_query_ms or longer.", totals.slow);
    add_counter(samples, "read_rows_total", "Rows that statements have read from tables.", totals.read_rows);
    add_counter(samples, "written_rows_total", "Rows that statements have inserted.", totals.written_rows);

    const auto add_duration = [&](std::string_view part, double value, Value::List labels) {
        samples.push_back({fmt::format("query_duration_seconds_{}", part), "histogram", "How long statements took.",
                           value, std::move(labels)});
    };
    for (std::size_t bucket = 0; bucket < totals.within.size(); ++bucket) {
        add_duration("bucket", static_cast<double>(totals.within[bucket]),
                     {label("le", fmt::format("{}", QueryTotals::bucket_seconds[bucket]))});
    }
    add_duration("bucket", static_cast<double>(totals.queries), {label("le", "+Inf")});
    add_duration("sum", totals.seconds, {});
    add_duration("count", static_cast<double>(totals.queries), {});
}

std::uint64_t resident_bytes() {
    std::uint64_t mapped_pages = 0;
    std::uint64_t resident_pages = 0;
    std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
    return resident_pages * ::getpagesize();
}

void add_server_state(Samples& samples, const Backends& backends, Catalog& catalog) {
    const std::vector<Activity> sessions = backends.list();
    const DataFolder& folder = catalog.store().folder();
    const auto uptime = duration_cast<std::chrono::seconds>(QueryRun::Clock::now() - backends.started());
    add_gauge(samples, "build_info", "Always 1, with the version.", 1, {label("version", HOWDAH_VERSION)});
    add_gauge(samples, "uptime_seconds", "The time since the server started.", uptime.count());
    add_gauge(samples, "sessions", "Open sessions, on all ports.", sessions.size());
    add_gauge(samples, "running_queries", "Statements that are running.",
              std::ranges::count_if(sessions, [](const Activity& session) { return session.running != nullptr; }));
    add_gauge(samples, "running_merges", "Merges that are running.", catalog.upkeep().running_merges().size());
    review_memory();
    add_gauge(samples, "memory_bytes", "The memory that counts against the limit.", memory_in_use());
    add_gauge(samples, "cache_memory_bytes", "The part of it that caches give back on demand.", reclaimable_memory());
    add_gauge(samples, "memory_limit_bytes", "The memory limit.", memory_limit());
    add_gauge(samples, "resident_memory_bytes", "The process's memory, mapped files included.", resident_bytes());
    add_counter(samples, "spilled_bytes_total", "What statements have put on disk for lack of memory.",
                scratch_bytes_taken());
    add_gauge(samples, "disk_free_bytes", "The space that is left for the data folder.",
              folder.files().free_bytes(folder.path()));
}

/// Unlike `system.parts`, it flushes nothing: being watched must not change how a table is stored.
void add_table_sizes(Samples& samples, Transaction& transaction) {
    const Snapshot snapshot = transaction.latest_snapshot();
    const std::size_t first = samples.size();
    for (const auto& [database, table] : all_tables(snapshot, transaction.rights())) {
        if (!table->has_durable_rows()) {
            continue;
        }
        const StoredParts parts = snapshot.parts(*table);
        std::uint64_t rows = 0;
        for (const StoredPartPtr& part : parts) {
            rows += part->live_rows();
        }
        const Value::List labels = {label("database", database->name), label("table", table->name)};
        add_gauge(samples, "table_parts", "A table's active parts.", parts.size(), labels);
        add_gauge(samples, "table_rows", "The rows in them.", rows, labels);
        add_gauge(samples, "table_bytes", "Their size.", bytes_of(parts), labels);
    }
    std::ranges::stable_sort(std::span(samples).subspan(first), {}, &Sample::metric);
}

}  // namespace

SystemTable make_metrics_table(const Backends& backends) {
    const auto rows = [&backends](Transaction& transaction) {
        Samples samples;
        add_server_state(samples, backends, transaction.catalog());
        add_query_totals(samples, backends.log().totals());
        add_table_sizes(samples, transaction);
        return samples;
    };
    using Row = const Sample&;
    return make_system_table<Sample>(
        "metrics", "What the server has done since it started, and its state now.", rows,
        {{"metric", TypeId::string, "Its name.", [](Row row) { return Value::string(row.metric); }},
         {"value", TypeId::float64, "Its value.", [](Row row) { return Value::real(row.value); }},
         {"description", TypeId::string, "What it measures.",
          [](Row row) { return Value::string(std::string(row.description)); }},
         {"kind", TypeId::string, "counter, gauge or histogram.",
          [](Row row) { return Value::string(std::string(row.kind)); }},
         {"labels", Type::map(TypeId::string, TypeId::string), "What tells its samples apart.",
          [](Row row) { return Value::list(row.labels); }}});
}

}  // namespace howdah
