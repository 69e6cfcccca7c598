#include "core/settings.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/ascii.h"
#include "core/error.h"
#include "core/escaping.h"
#include "core/parallel.h"
#include "core/setting_list.h"
#include "core/text.h"

namespace howdah {
namespace {

template <typename T>
struct Field {
    std::string_view name;
    T Settings::* member;
};

constexpr auto switches = std::to_array<Field<bool>>({
    {"aggregate_functions_null_for_empty", &Settings::aggregate_functions_null_for_empty},
    {"check_query_single_value_result", &Settings::check_query_single_value_result},
    {"do_not_merge_across_partitions_select_final", &Settings::do_not_merge_across_partitions_select_final},
    {"default_transaction_read_only", &Settings::default_transaction_read_only},
    {"insert_allow_materialized_columns", &Settings::insert_allow_materialized_columns},
    {"insert_deduplicate", &Settings::insert_deduplicate},
    {"materialize_ttl_after_modify", &Settings::materialize_ttl_after_modify},
    {"use_skip_indexes", &Settings::use_skip_indexes},
    {"final", &Settings::final},
    {"join_use_nulls", &Settings::join_use_nulls},
    {"optimize_on_insert", &Settings::optimize_on_insert},
    {"standard_conforming_strings", &Settings::standard_conforming_strings},
});

constexpr auto counts = std::to_array<Field<std::uint64_t>>({
    {"max_memory_usage", &Settings::max_memory_usage},
    {"max_partition_size_to_drop", &Settings::max_partition_size_to_drop},
    {"max_table_size_to_drop", &Settings::max_table_size_to_drop},
    {"max_rows_to_read", &Settings::max_rows_to_read},
    {"max_threads", &Settings::max_threads},
    {"readonly", &Settings::readonly},
});

constexpr auto durations = std::to_array<Field<std::chrono::milliseconds>>({
    {"idle_in_transaction_session_timeout", &Settings::idle_in_transaction_session_timeout},
    {"lock_timeout", &Settings::lock_timeout},
    {"statement_timeout", &Settings::statement_timeout},
});

/// In the order of Dialect.
constexpr auto dialect_names = std::to_array<std::string_view>({"clickhouse", "postgres", "auto"});

/// One of PostgreSQL's parameters that drivers set or read, and that has no field.
struct Parameter {
    std::string_view name;
    std::string_view default_value;
    /// The words that its value may be made of, each between spaces; `*` for any value, and nothing if it is fixed.
    std::string_view accepted_words;
    /// Whether all accepted values mean the default, which is then what `SHOW` gives.
    bool has_one_meaning = false;
};

constexpr auto parameters = std::to_array<Parameter>({
    {"application_name", "", "*"},
    {"array_nulls", "on", " on true 1 ", true},
    {"block_size", "8192", ""},
    {"bytea_output", "hex", " hex ", true},
    {"check_function_bodies", "on", "*"},
    {"client_encoding", "UTF8", " utf8 utf-8 unicode sql_ascii ", true},
    {"client_min_messages", "notice", " debug debug1 debug2 debug3 debug4 debug5 log info notice warning error "},
    {"datestyle", "ISO, MDY", " iso mdy ymd dmy ", true},
    {"default_table_access_method", "heap", " heap ", true},
    {"default_tablespace", "", "  ", true},
    {"default_transaction_isolation", "read committed", " read committed uncommitted repeatable "},
    {"escape_string_warning", "on", "*"},
    {"extra_float_digits", "1", " 1 2 3 "},
    {"idle_session_timeout", "0", " 0 ", true},
    {"in_hot_standby", "off", ""},
    {"integer_datetimes", "on", ""},
    {"intervalstyle", "postgres", " postgres iso_8601 "},
    {"is_superuser", "on", ""},
    {"lc_collate", "C", ""},
    {"lc_ctype", "C.UTF-8", ""},
    {"lc_messages", "C", " c c.utf-8 posix en_us.utf-8 en_us.utf8 ", true},
    {"lc_monetary", "C", " c c.utf-8 posix ", true},
    {"lc_numeric", "C", " c c.utf-8 posix ", true},
    {"lc_time", "C", " c c.utf-8 posix ", true},
    {"max_connections", "4096", ""},
    {"max_identifier_length", "63", ""},
    {"max_index_keys", "32", ""},
    {"password_encryption", "scram-sha-256", " scram-sha-256 ", true},
    {"role", "none", " none ", true},
    {"row_security", "on", "*"},
    {"search_path", "\"$user\", public", "*"},
    {"server_encoding", "UTF8", ""},
    {"server_version", "15.0 (Howdah " HOWDAH_VERSION ")", ""},
    {"server_version_num", "150000", ""},
    {"session_authorization", "default", " "},
    {"session_replication_role", "origin", " origin ", true},
    {"synchronous_commit", "on", "*"},
    {"transaction_isolation", "read committed", " read committed uncommitted ", true},
    {"transaction_read_only", "off", " off false 0 ", true},
    {"xmloption", "content", " content document "},
    // These tune PostgreSQL's planner and executor, and change no result.
    {"cursor_tuple_fraction", "0.1", "*"},
    {"effective_cache_size", "4GB", "*"},
    {"enable_bitmapscan", "on", "*"},
    {"enable_hashagg", "on", "*"},
    {"enable_hashjoin", "on", "*"},
    {"enable_indexscan", "on", "*"},
    {"enable_mergejoin", "on", "*"},
    {"enable_nestloop", "on", "*"},
    {"enable_seqscan", "on", "*"},
    {"enable_sort", "on", "*"},
    {"jit", "off", "*"},
    {"maintenance_work_mem", "64MB", "*"},
    {"max_parallel_workers_per_gather", "2", "*"},
    {"plan_cache_mode", "auto", "*"},
    {"random_page_cost", "4", "*"},
    {"synchronize_seqscans", "on", "*"},
    {"work_mem", "4MB", "*"},
});

template <typename Table>
const typename Table::value_type* find_in(const Table& table, std::string_view name) {
    const auto found = std::ranges::find(table, name, &Table::value_type::name);
    return found == table.end() ? nullptr : &*found;
}

bool is_time_zone(std::string_view name) {
    return name == "timezone" || name == "session_timezone";
}

Error bad_value(std::string_view name, std::string_view value) {
    return {SqlState::invalid_parameter_value, "invalid value for setting \"{}\": {}", name, quote_for_message(value)};
}

const ListedSetting& listed_setting(std::string_view name) {
    if (const ListedSetting* setting = find_query_setting(name)) {
        return *setting;
    }
    std::vector<std::string> names = query_setting_names();
    std::ranges::move(Settings::names(), std::back_inserter(names));
    throw Error(SqlState::undefined_object, "unknown setting \"{}\"", name).suggesting(name, names);
}

void check_parameter(const Parameter& parameter, std::string_view value) {
    if (parameter.accepted_words.empty()) {
        throw Error(SqlState::cant_change_runtime_param, "setting \"{}\" cannot be changed", parameter.name);
    }
    constexpr std::string_view separators = " ,'\"";
    std::size_t begin = value.find_first_not_of(separators);
    while (parameter.accepted_words != "*" && begin != std::string_view::npos) {
        const std::size_t end = value.find_first_of(separators, begin);
        const std::string word = " " + ascii_lower(value.substr(begin, end - begin)) + " ";
        if (parameter.accepted_words.find(word) == std::string_view::npos) {
            throw Error(SqlState::feature_not_supported, "setting \"{}\" is not supported with the value {}",
                        parameter.name, quote_for_message(value))
                .with_hint("Its default is {}.", quote_for_message(parameter.default_value));
        }
        begin = value.find_first_not_of(separators, end);
    }
}

std::uint64_t count_for(std::string_view name, std::string_view value) {
    const std::optional<std::uint64_t> count = name == "max_threads" && value == "auto" ? 0 : parse_count(value);
    if (!count) {
        throw bad_value(name, value).with_hint("It takes a whole number that is not negative, such as 500 or '4Gi'.");
    }
    return *count;
}

/// A number of `default_unit`s, or with one of PostgreSQL's units: `1.5s`.
std::chrono::milliseconds parse_duration(std::string_view name, std::string_view value, std::string_view default_unit) {
    static const std::map<std::string_view, double> milliseconds_in = {
        {"us", 0.001}, {"ms", 1}, {"s", 1000}, {"min", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}};
    constexpr double longest = 1e12;
    double amount = 0;
    const auto [end, failure] = std::from_chars(value.begin(), value.end(), amount);
    const std::string_view unit_name = trim_spaces({end, value.end()});
    const auto unit = milliseconds_in.find(unit_name.empty() ? default_unit : unit_name);
    if (failure != std::errc() || unit == milliseconds_in.end() || !(amount >= 0 && amount * unit->second <= longest)) {
        throw bad_value(name, value).with_hint("It takes a duration, such as 500ms, 30s or 5min.");
    }
    return std::chrono::milliseconds(std::llround(std::ceil(amount * unit->second)));
}

std::string show_duration(std::chrono::milliseconds duration) {
    for (const auto& [unit, milliseconds] : {std::pair{"h", 3'600'000}, {"min", 60'000}, {"s", 1000}, {"ms", 1}}) {
        if (duration.count() > 0 && duration.count() % milliseconds == 0) {
            return fmt::format("{}{}", duration.count() / milliseconds, unit);
        }
    }
    return "0";
}

void set_dialect(Settings& settings, std::string_view value) {
    const auto* found = std::ranges::find(dialect_names, ascii_lower(value));
    if (found == dialect_names.end()) {
        throw bad_value("dialect", value).with_hint("Use 'auto', 'clickhouse' or 'postgres'.");
    }
    settings.dialect = static_cast<Dialect>(found - dialect_names.begin());
    settings.postgres_manners = settings.standard_conforming_strings = settings.join_use_nulls =
        settings.dialect != Dialect::clickhouse;
}

}  // namespace

Settings Settings::for_postgres_port() {
    Settings settings;
    set_dialect(settings, "auto");
    return settings;
}

void Settings::set(std::string_view name, std::string_view value) {
    const std::string key = ascii_lower(name);
    if (const auto* field = find_in(switches, key)) {
        const std::optional<bool> is_on = parse_switch(value);
        if (!is_on) {
            throw bad_value(key, value).with_hint("It takes 1 or 0, true or false, on or off.");
        }
        this->*field->member = *is_on;
    } else if (const auto* count = find_in(counts, key)) {
        this->*count->member = count_for(key, value);
    } else if (is_time_zone(key)) {
        time_zone = value.empty() ? &TimeZone::utc() : &TimeZone::named(value);
    } else if (const auto* duration = find_in(durations, key)) {
        this->*duration->member = parse_duration(key, value, "ms");
    } else if (key == "max_execution_time") {
        statement_timeout = parse_duration(key, value, "s");
    } else if (key == "insert_deduplication_token") {
        insert_deduplication_token = value;
    } else if (name.starts_with("param_")) {
        others[std::string(name)] = value;  // The value of `{name:Type}`, whose name keeps its case.
    } else if (key.find('.') != std::string::npos) {
        others[key] = value;  // As in PostgreSQL, a name with a dot is the application's own.
    } else if (key == "dialect") {
        set_dialect(*this, value);
    } else if (key == "session_authorization" && value == show(key)) {
        return;  // Pools set it back before they lend a connection again.
    } else if (const Parameter* parameter = find_in(parameters, key)) {
        check_parameter(*parameter, value);
        const bool is_keyword = key == "intervalstyle" || key == "default_transaction_isolation";
        others[key] = parameter->has_one_meaning ? std::string(parameter->default_value)
                      : is_keyword               ? ascii_lower(value)
                                                 : std::string(value);
    } else {
        listed_setting(key).check(value);
        others[key] = value;
    }
}

std::vector<std::string> Settings::names() {
    std::vector<std::string> names = {"dialect", "insert_deduplication_token", "max_execution_time", "TimeZone"};
    const auto add = [&](const auto& table) {
        std::ranges::transform(table, std::back_inserter(names),
                               [](const auto& entry) { return std::string(entry.name); });
    };
    add(switches);
    add(counts);
    add(durations);
    add(parameters);
    std::ranges::replace(names, "datestyle", "DateStyle");
    std::ranges::replace(names, "intervalstyle", "IntervalStyle");
    std::ranges::sort(names, {}, [](const std::string& name) { return ascii_lower(name); });
    return names;
}

Vector Settings::get(std::string_view name) const {
    const std::string key = ascii_lower(name);
    if (const auto* field = find_in(switches, key)) {
        return Vector::constant(TypeId::boolean, Value::integer(this->*field->member ? 1 : 0), 1);
    }
    Vector text = Vector::constant(TypeId::string, Value::string(show(key)), 1);
    if (find_in(parameters, key) == nullptr && find_in(durations, key) == nullptr) {
        for (const TypeId id : {TypeId::uint64, TypeId::int64, TypeId::float64}) {
            if (const Vector number = from_text(text, id, {}, OnBadText::give_null); !number.is_null(0)) {
                return number.without_nulls();
            }
        }
    }
    return text;
}

std::string Settings::show(std::string_view name) const {
    const std::string key = ascii_lower(name);
    if (const auto* field = find_in(switches, key)) {
        if (find_query_setting(key) == nullptr) {
            return this->*field->member ? "on" : "off";  // It is one of PostgreSQL's.
        }
        return this->*field->member ? "1" : "0";
    }
    if (const auto* count = find_in(counts, key)) {
        return std::to_string(key == "max_threads" && max_threads == 0 ? processor_count() : this->*count->member);
    }
    if (is_time_zone(key)) {
        return time_zone->name();
    }
    if (const auto* duration = find_in(durations, key)) {
        return show_duration(this->*duration->member);
    }
    if (key == "insert_deduplication_token") {
        return insert_deduplication_token;
    }
    if (key == "max_execution_time") {
        return fmt::format("{}", std::chrono::duration<double>(statement_timeout).count());
    }
    if (key == "dialect") {
        return std::string(dialect_names[static_cast<std::size_t>(dialect)]);
    }
    if (const auto found = others.find(name.starts_with("param_") ? name : key); found != others.end()) {
        return found->second;
    }
    const Parameter* parameter = find_in(parameters, key);
    return parameter != nullptr ? std::string(parameter->default_value) : listed_setting(key).default_value;
}

}  // namespace howdah
