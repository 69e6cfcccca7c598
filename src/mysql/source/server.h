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
/// Where they end. It takes over the second connection.
BinlogPlace committed_place(Connection& source, Connection& reader);

enum class History : std::uint8_t {
    same,
    /// The source lacks some of the transactions, or has others under their GTIDs.
    other,
    /// It has their GTIDs, but no longer the file that would show what those stand for.
    unproven,
};

/// Whether the source has the transactions up to a position. It opens a second connection.
History history_of(Connection& source, const Position& position, const BinlogPlace& place, const Options& options,
                   const std::stop_token& stop);

/// Which statements may write a database's tables without naming them, through triggers, routines or views. The
/// numbers are stored.
enum class Exposure : std::uint8_t { none, to_those_that_mention_it, to_all };

/// `to_all` unless the user can see the triggers, routines and views of all databases.
Exposure exposure_of(Connection& source, const std::string& database);

/// The engine of a table that was created without naming one, which the binlog does not tell. It is `unknown_engine`
/// if the source's default and the table as it is now disagree. One that is gone by now gets InnoDB if that is the
/// default, and the Auditor checks that under its later name.
std::string implied_engine(Connection& source, const std::string& database, const std::string& table);
inline constexpr std::string_view unknown_engine = "unknown";

}  // namespace howdah::mysql
