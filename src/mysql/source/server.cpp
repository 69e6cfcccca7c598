#include "mysql/source/server.h"

#include <algorithm>
#include <map>

#include "core/ascii.h"
#include "mysql/fault.h"
#include "mysql/source/binlog.h"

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

/// The current file, its size, and the databases that are logged and that are not.
Connection::Row binlog_status(Connection& source) {
    constexpr unsigned long first_with_new_words = 80'200;
    const bool has_new_words = !source.is_mariadb() && source.version() >= first_with_new_words;
    return source.query(has_new_words ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS").at(0);
}

/// The transactions that came before the source's oldest file.
Position purged_position(Connection& source, const std::string& oldest_file) {
    return Position(source.value(source.is_mariadb()
                                     ? fmt::format("SELECT BINLOG_GTID_POS({}, 4)", quoted_text(oldest_file))
                                     : "SELECT @@global.gtid_purged"));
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
    Variables variables = variables_of(source);
    if (variables["log_bin"] != "ON") {
        throw Fault("the source writes no binlog").advising("Start it with log_bin, and binlog_format = ROW.");
    }
    // MySQL itself refuses to send a binlog that lacks what it has replicated.
    if (variables["log_slave_updates"] == "OFF" && is_running_replica(source)) {
        throw Fault("the source is a replica that does not log what it replicates")
            .advising("Start it with log_slave_updates.");
    }
    const Connection::Row status = binlog_status(source);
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

BinlogPlace committed_place(Connection& source, Connection& reader) {
    const Connection::Row status = binlog_status(source);
    BinlogPlace place = Binlog::start_of(reader, status.at(0));
    place.offset = std::stoull(status.at(1));
    return place;
}

History history_of(Connection& source, const Position& position, const BinlogPlace& place, const Options& options,
                   const std::stop_token& stop) {
    if (!committed_position(source).includes(position)) {
        return History::other;
    }
    const std::vector<Connection::Row> files = source.query("SHOW BINARY LOGS");
    const auto file = std::ranges::find_if(files, [&](const Connection::Row& row) { return row.at(0) == place.file; });
    if (file != files.end()) {
        Connection reader(options, stop);
        const BinlogPlace start = Binlog::start_of(reader, place.file);
        const bool is_same_file = start.file_created == place.file_created && std::stoull(file->at(1)) >= place.offset;
        // A file has the id under which it was begun, which the server may have changed since.
        return start.server != place.server ? History::unproven : is_same_file ? History::same : History::other;
    }
    if (source.value("SELECT @@global.server_id") != std::to_string(place.server)) {
        return History::unproven;
    }
    const Position purged = purged_position(source, files.at(0).at(0));
    if (!position.includes(purged)) {
        throw purged_binlog(fmt::format("the source has purged all up to {}", purged.text()));
    }
    return purged.includes(position) ? History::unproven : History::other;
}

Exposure exposure_of(Connection& source, const std::string& database) {
    const std::string rights = source.value(
        "SELECT COUNT(*) FROM information_schema.user_privileges WHERE privilege_type IN ('SELECT', 'TRIGGER', "
        "'SHOW VIEW') AND REPLACE(grantee, CHAR(39), '') = CURRENT_USER()");
    if (rights != "3") {
        return Exposure::to_all;
    }
    // A procedure's own statements are logged, unless something else calls it.
    const Connection::Row found =
        source
            .query(fmt::format(
                "SELECT MAX(home <> {0} AND home <> 'sys' AND LOCATE(LOWER({0}), LOWER(body)) > 0), "
                "MAX(home = {0} AND kind <> 'PROCEDURE') FROM ("
                "SELECT trigger_schema home, 'TRIGGER' kind, action_statement body FROM information_schema.triggers "
                "UNION ALL "
                "SELECT routine_schema, routine_type, routine_definition FROM information_schema.routines UNION ALL "
                "SELECT table_schema, 'VIEW', view_definition FROM information_schema.views WHERE table_schema <> "
                "'sys') programs",
                quoted_text(database)))
            .at(0);
    return found.at(0) == "1"   ? Exposure::to_all
           : found.at(1) == "1" ? Exposure::to_those_that_mention_it
                                : Exposure::none;
}

std::string implied_engine(Connection& source, const std::string& database, const std::string& table) {
    const Connection::Row engines =
        source
            .query(fmt::format("SELECT LOWER(@@global.default_storage_engine), (SELECT LOWER(MIN(engine)) FROM "
                               "information_schema.tables WHERE table_schema = {} AND table_name = {})",
                               quoted_text(database), quoted_text(table)))
            .at(0);
    const std::string& usual = engines.at(0);
    const std::string& present = engines.at(1);
    if (present == usual || (present.empty() && usual == "innodb")) {
        return usual;
    }
    // Only InnoDB's foreign keys are in doubt. A table that keeps no rows is given up either way.
    const bool is_in_doubt = present.empty() || present == "innodb" || (usual == "innodb" && present != "blackhole");
    return is_in_doubt ? std::string(unknown_engine) : present;
}

}  // namespace howdah::mysql
