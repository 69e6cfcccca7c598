// What the bodies of the binlog's events say. The results point into those bodies, unless they own their strings.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mysql/source/binlog.h"
#include "mysql/source/wire_reader.h"

namespace howdah::mysql {

/// The start of a transaction.
struct GtidEvent {
    explicit GtidEvent(const Event& event);

    Gtid gtid;
    /// Whether it goes on until a COMMIT. MySQL tells that by a BEGIN instead.
    bool awaits_commit = false;
    /// Whether it is an ALTER TABLE that MariaDB only announces, or calls off.
    bool has_no_effect = false;
};

/// A statement, with the state of the session that ran it.
struct QueryEvent {
    explicit QueryEvent(const Event& event);

    bool has_ansi_quotes() const;
    bool has_backslash_escapes() const;
    bool takes_real_as_float() const;
    bool is_strict() const;

    std::string_view database;
    /// In the client's character set.
    std::string_view text;
    bool has_failed = false;
    /// All those whose tables it has used, even through triggers. Only MySQL tells them, and only if they are few.
    std::vector<std::string_view> databases;
    std::uint64_t sql_mode = 0;
    unsigned client_collation = 0;
    unsigned connection_collation = 0;
    unsigned server_collation = 0;
    /// Empty unless the statement has used it.
    std::string_view time_zone;
    std::int64_t microseconds_since_1970 = 0;
    /// The setting explicit_defaults_for_timestamp.
    bool has_plain_timestamps = false;

private:
    bool read_variable(WireReader& in);
};

/// The end of the first phase of an XA transaction.
struct XaPrepareEvent {
    explicit XaPrepareEvent(const Event& event);

    bool commits = false;
    /// As the XA COMMIT that follows writes it, in lower case.
    std::string id;
};

/// The protocol's numbers for the types of columns.
enum class WireType : std::uint8_t {
    int8 = 1,
    int16 = 2,
    int32 = 3,
    float32 = 4,
    float64 = 5,
    old_timestamp = 7,
    int64 = 8,
    int24 = 9,
    date = 10,
    old_time = 11,
    old_date_time = 12,
    year = 13,
    varchar = 15,
    bit = 16,
    timestamp = 17,
    date_time = 18,
    time = 19,
    vector = 242,
    json = 245,
    decimal = 246,
    enumeration = 247,
    set = 248,
    blob = 252,
    string = 254,
    geometry = 255,
};

/// How the values of one column lie in a row.
struct WireColumn {
    WireType type = WireType::int8;
    /// The bytes of each value; or, if `is_counted`, of the count of bytes that it starts with.
    std::uint8_t width = 0;
    bool is_counted = false;
    std::uint8_t precision = 0;
    std::uint8_t scale = 0;
};

/// Gives a number to a table, for the rows events of one statement.
struct TableMapEvent {
    explicit TableMapEvent(const Event& event);

    /// Throws a Fault at a type that it does not know.
    std::vector<WireColumn> columns() const;

    std::uint64_t number = 0;
    std::string_view database;
    std::string_view table;
    /// The columns' types and their parameters, not yet taken apart.
    std::string_view description;
};

/// The rows that a statement has written, updated or deleted in one table.
class RowsEvent {
public:
    explicit RowsEvent(const Event& event);

    std::uint64_t table_number() const { return table_number_; }
    bool checks_foreign_keys() const;
    /// Whether its rows have all the columns.
    bool has_whole_rows() const { return has_whole_rows_; }

    /// Cuts the next row into its values, or returns false. An update has each row as it was, and then as it is.
    /// A NULL has no data pointer. Requires: `has_whole_rows`.
    bool next_row(std::span<const WireColumn> columns, std::vector<std::string_view>& values);

private:
    WireReader in_;
    std::uint64_t table_number_;
    std::uint64_t flags_;
    bool has_whole_rows_ = true;
};

/// The bytes that so many of a decimal's digits take, on one side of its point.
std::size_t decimal_bytes(unsigned digits);

}  // namespace howdah::mysql
