#pragma once
#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/calendar.h"
#include "core/vector.h"

namespace howdah {

/// Whose meaning a statement has where the dialects differ. With `automatic`, its tables decide.
enum class Dialect : std::uint8_t { clickhouse, postgres, automatic };

/// The settings of a session or a statement. A default-made one is what stored expressions are bound under.
/// The fields are those that the engine honours; ClickHouse's tuning settings are accepted and have no effect;
/// its others are accepted only at their defaults.
struct Settings {
    /// ClickHouse's defaults, changed where drivers and ORMs need it.
    static Settings for_postgres_port();

    /// Names match in any case. Throws on an unknown name, a bad value, or a value that would not be honoured.
    void set(std::string_view name, std::string_view value);
    /// The value as one row of its own type, for `getSetting`.
    Vector get(std::string_view name) const;
    /// The value as `SHOW` and `ParameterStatus` give it.
    std::string show(std::string_view name) const;
    /// The names of the honoured settings and of PostgreSQL's parameters, sorted, for `pg_settings` and `SHOW ALL`.
    static std::vector<std::string> names();

    const TimeZone* time_zone = &TimeZone::utc();  // Both `TimeZone` and `session_timezone`.
    /// The Postgres port's ways that have no setting of their own: comparisons travel as bool, WHERE prefers a column
    /// to an alias, `upper` knows all letters, and result columns have bare names. `SET dialect` changes it.
    bool postgres_manners = false;
    Dialect dialect = Dialect::clickhouse;
    bool standard_conforming_strings = false;
    bool join_use_nulls = false;
    bool final = false;
    bool do_not_merge_across_partitions_select_final = false;
    bool aggregate_functions_null_for_empty = false;
    bool check_query_single_value_result = false;
    bool optimize_on_insert = true;
    bool insert_deduplicate = false;
    bool insert_allow_materialized_columns = false;
    bool materialize_ttl_after_modify = true;
    bool use_skip_indexes = true;
    bool default_transaction_read_only = false;
    std::string insert_deduplication_token;
    std::uint64_t max_table_size_to_drop = 50'000'000'000;  // In bytes; 0 is no limit.
    std::uint64_t max_partition_size_to_drop = 50'000'000'000;
    std::uint64_t max_memory_usage = 0;  // In bytes, for one statement; 0 is no limit.
    std::uint64_t readonly = 0;
    std::uint64_t max_threads = 0;                   // 0 is all processors.
    std::uint64_t max_rows_to_read = 0;              // 0 is no limit.
    std::chrono::milliseconds statement_timeout{0};  // Also `max_execution_time`.
    std::chrono::milliseconds lock_timeout{0};
    std::chrono::milliseconds idle_in_transaction_session_timeout{0};
    /// The values of accepted settings that have no field.
    std::map<std::string, std::string, std::less<>> others;
};

}  // namespace howdah
