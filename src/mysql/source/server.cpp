#include "mysql/source/server.h"

#include <map>

#include "core/ascii.h"
#include "mysql/fault.h"

namespace howdah::mysql {
namespace {

using Variables = std::map<std::string, std::string>;

/// Those that this server lacks are left out.
Variables variables_of(Connection& source) {
    Variables variables;
    for (const Connection::Row& row :
         source.query("SHOW GLOBAL VARIABLES WHERE Variable_name IN ('log_bin', 'log_slave_updates', 'binlog_format', "
                      "'binlog_row_image', 'binlog_row_value_options', 'gtid_mode', 'lower_case_table_names', "
                      "'innodb_native_foreign_keys', 'system_time_zone')")) {
        variables[row.at(0)] = row.at(1);
    }
    return variables;
}

bool lists(const std::string& list, const std::string& name) {
    return ("," + list + ",").find("," + name + ",") != std::string::npos;
}

bool is_running_replica(Connection& source) {
    return source.is_mariadb() && source.query("SHOW GLOBAL STATUS LIKE 'Slaves_running'").at(0).at(1) != "0";
}

}  // namespace

ServerFacts ServerFacts::of(Connection& source) {
    Variables variables = variables_of(source);
    const std::chrono::seconds its_time(std::stoll(source.value("SELECT UNIX_TIMESTAMP()")));
    const auto our_time = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    return {.is_mariadb = source.is_mariadb(),
            .folds_names = variables["lower_case_table_names"] != "0",
            .logs_cascades = variables["innodb_native_foreign_keys"] == "OFF",
            .runs_in_utc = variables["system_time_zone"] == "UTC",
            .clock_lead = its_time - our_time.time_since_epoch()};
}

std::string ServerFacts::stored_name(const std::string& name) const {
    return folds_names ? ascii_lower(name) : name;
}

void require_whole_binlog(Connection& source, const std::string& database) {
    constexpr unsigned long first_with_new_words = 80'200;
    Variables variables = variables_of(source);
    if (variables["log_bin"] != "ON") {
        throw Fault("the source writes no binlog").advising("Start it with log_bin, and binlog_format = ROW.");
    }
    // MySQL itself refuses to send a binlog that lacks what it has replicated.
    if (variables["log_slave_updates"] == "OFF" && is_running_replica(source)) {
        throw Fault("the source is a replica that does not log what it replicates")
            .advising("Start it with log_slave_updates.");
    }
    const bool has_new_words = !source.is_mariadb() && source.version() >= first_with_new_words;
    const Connection::Row status = source.query(has_new_words ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS").at(0);
    const std::string& only = status.at(2);
    if (only.empty() ? lists(status.at(3), database) : !lists(only, database)) {
        throw Fault("the source's binlog leaves out database \"{}\"", database)
            .advising("Change its binlog_do_db or binlog_ignore_db.");
    }
}

void require_row_binlog(Connection& source) {
    constexpr unsigned long oldest_mysql = 80'000;
    if (!source.is_mariadb() && source.version() < oldest_mysql) {
        throw Error(SqlState::feature_not_supported, "a source older than MySQL 8.0 is not supported");
    }
    const Variables wanted = {
        {"binlog_format", "ROW"}, {"binlog_row_image", "FULL"}, {"binlog_row_value_options", ""}, {"gtid_mode", "ON"}};
    for (const auto& [name, value] : variables_of(source)) {
        if (const auto right = wanted.find(name); right != wanted.end() && !equal_ignoring_case(value, right->second)) {
            throw Error(SqlState::object_not_in_prerequisite_state, "the source has {} = {}", name, value)
                .with_hint("Set {} = '{}' in its configuration.", name, right->second);
        }
    }
}

Position committed_position(Connection& source) {
    return Position(source.value(source.is_mariadb() ? "SELECT @@gtid_binlog_pos" : "SELECT @@global.gtid_executed"));
}

}  // namespace howdah::mysql
