// What a copy asks of its source's settings.
#pragma once
#include <chrono>
#include <cstdint>
#include <string>

#include "mysql/source/connection.h"
#include "mysql/source/position.h"

namespace howdah::mysql {

/// The settings of the source that bear on what its binlog means.
struct ServerFacts {
    static ServerFacts of(Connection& source);

    /// The name of a database or a table as the source stores it.
    std::string stored_name(const std::string& name) const;

    bool is_mariadb = false;
    bool folds_names = false;
    /// Whether the binlog has the rows that foreign keys change, as it has from MySQL 9.6 on.
    bool logs_cascades = false;
    /// Whether the time zone SYSTEM is UTC.
    bool runs_in_utc = false;
    /// How far its clock is ahead of ours.
    std::chrono::seconds clock_lead{0};
};

/// Throws a Fault if the source commits changes to the database that its binlog does not have.
void require_whole_binlog(Connection& source, const std::string& database);
/// Throws an Error unless the source logs whole rows under GTIDs.
void require_row_binlog(Connection& source);

/// The transactions that the source has committed.
Position committed_position(Connection& source);
/// Where they end. This and the next open a second connection.
BinlogPlace committed_place(Connection& source, const Options& options, const std::stop_token& stop);
/// Whether the source has the transactions up to a position, and not others under their GTIDs.
bool has_history(Connection& source, const Position& position, const BinlogPlace& place, const Options& options,
                 const std::stop_token& stop);

/// The engine of a table that was created without naming one, which the binlog does not tell. It is `unknown_engine`
/// if the source's default and the table as it is now disagree.
std::string implied_engine(Connection& source, const std::string& database, const std::string& table);
inline constexpr std::string_view unknown_engine = "unknown";

}  // namespace howdah::mysql
