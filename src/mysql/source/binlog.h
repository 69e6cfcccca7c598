#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/compression.h"
#include "mysql/fault.h"
#include "mysql/source/connection.h"
#include "mysql/source/position.h"

namespace howdah::mysql {

/// The binlog's numbers. `Binlog` turns the older and the compressed forms of an event into these.
enum class EventType : std::uint8_t {
    query = 2,
    commit = 16,
    table_map = 19,
    heartbeat = 27,
    write_rows = 30,
    update_rows = 31,
    delete_rows = 32,
    mysql_gtid = 33,
    xa_prepare = 38,
    partial_update_rows = 39,
    mysql_tagged_gtid = 42,
    mariadb_gtid = 162,
};

struct Event {
    EventType type = EventType::heartbeat;
    /// When its statement began, in seconds since 1970.
    std::uint32_t time = 0;
    std::uint32_t server = 0;
    /// What lies between its header and its checksum. Rows events are without MySQL's extra data.
    std::string_view body;
};

Fault purged_binlog(std::string_view detail);

/// The events of the transactions that follow a position, as the source commits them. An idle source sends heartbeats.
class Binlog {
public:
    /// Takes over the connection.
    Binlog(Connection& source, const Position& start);

    /// The start of one of the source's files. Takes over the connection.
    static BinlogPlace start_of(Connection& source, const std::string& file);

    /// Just after the latest event.
    const BinlogPlace& place() const { return place_; }

    /// Waits for an event, which is valid until the next call. Throws a Fault if the source no longer has the start,
    /// or if its binlog has a gap or an event of an unknown kind.
    Event next();

private:
    explicit Binlog(Connection& source);

    std::string_view receive();
    void note_place(std::string_view event);
    std::string_view next_in_payload();
    void open_payload(std::string_view body);
    std::optional<Event> interpret(std::string_view bytes);
    std::string_view without(std::string_view body, std::size_t begin, std::size_t count);
    std::string_view inflated(std::string_view body, std::size_t plain_bytes);

    Connection& source_;
    BinlogPlace place_;
    bool has_checksums_ = false;
    bool has_begun_ = false;
    std::string rewritten_;

    /// The compressed transaction that is being read, if any.
    ByteSource payload_;
    std::string unpacked_;
    std::size_t unpacked_read_ = 0;
};

}  // namespace howdah::mysql
