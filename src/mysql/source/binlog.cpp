// An event is a header of 19 bytes (time 4, type 1, server 4, size 4, next offset 4, flags 2), a body, and perhaps a
// CRC-32 of both.
#include "mysql/source/binlog.h"

#include <zlib.h>

#include <random>

#include "core/bytes.h"
#include "mysql/source/wire_reader.h"

namespace howdah::mysql {
namespace {

constexpr std::size_t header_bytes = 19;
constexpr std::size_t type_offset = 4;
constexpr std::size_t size_offset = 9;
constexpr std::size_t checksum_bytes = 4;
/// A rows event starts with its table's number and two bytes of flags.
constexpr std::size_t rows_head_bytes = 8;
constexpr std::size_t query_head_bytes = 13;
constexpr unsigned ignorable_flag = 0x80;
constexpr std::uint64_t heartbeat_nanoseconds = 100'000'000;

/// The types that go no further than this file.
enum OtherType : std::uint8_t {
    rotate = 4,
    format_description = 15,
    load_query = 18,
    write_rows_v1 = 23,
    delete_rows_v1 = 25,
    incident = 26,
    anonymous_gtid = 34,
    transaction_payload = 40,
    heartbeat_v2 = 41,
    compressed_query = 165,
    compressed_write_rows = 166,
    compressed_delete_rows = 168,
};

/// Those that describe files, or give the context of a statement.
constexpr std::array<std::uint8_t, 18> types_without_effect = {
    3, rotate, 5, 9, 11, 13, 14, format_description, 17, 28, 29, 35, 36, 37, 160, 161, 163, 164};

/// The source drops one of two replicas that have the same id.
std::uint32_t unused_server_id() {
    return std::random_device()() | 1U << 30;
}

void request_file(Connection& source, std::string_view file) {
    constexpr std::uint8_t binlog_dump = 0x12;
    ByteWriter request;
    request.write_fixed<std::uint32_t>(4);  // The offset of its first event.
    request.write_fixed<std::uint16_t>(0);  // Flags.
    request.write_fixed(unused_server_id());
    request.write_raw(file);
    source.send(binlog_dump, request.bytes());
}

void request_from_mariadb(Connection& source, const Position& start) {
    source.query(fmt::format("SET @slave_connect_state = '{}'", start.text()));
    request_file(source, "");  // The GTIDs override it.
}

void request_from_mysql(Connection& source, const Position& start) {
    constexpr std::uint8_t binlog_dump_gtid = 0x1e;
    constexpr std::uint16_t through_gtid = 4;
    const std::string gtids = start.encoded();
    ByteWriter request;
    request.write_fixed(through_gtid);
    request.write_fixed(unused_server_id());
    request.write_fixed<std::uint32_t>(0);  // The length of a file's name,
    request.write_fixed<std::uint64_t>(4);  // and an offset in it.
    request.write_fixed<std::uint32_t>(gtids.size());
    request.write_raw(gtids);
    source.send(binlog_dump_gtid, request.bytes());
}

bool ends_in_checksum(std::string_view event) {
    const std::string_view covered = event.substr(0, event.size() - checksum_bytes);
    return ::crc32_z(0, reinterpret_cast<const Bytef*>(covered.data()), covered.size()) ==
           WireReader(event.substr(covered.size())).little_endian(checksum_bytes);
}

std::string_view checked(std::string_view event) {
    if (!ends_in_checksum(event)) {
        throw Error(SqlState::data_corrupted, "an event of the binlog fails its checksum");
    }
    return event.substr(0, event.size() - checksum_bytes);
}

ByteSource source_of(std::string_view bytes) {
    return [rest = std::optional(bytes)]() mutable { return std::exchange(rest, std::nullopt); };
}

EventType rows_type(unsigned offset_from_write) {
    return static_cast<EventType>(static_cast<unsigned>(EventType::write_rows) + offset_from_write);
}

/// How much of a compressed rows event is not compressed: its head, its count of columns, and their bitmaps.
std::size_t plain_bytes_of_rows(std::string_view body, EventType type) {
    WireReader in(body);
    in.bytes(rows_head_bytes);
    in.bytes((in.length_encoded() + 7) / 8 * (type == EventType::update_rows ? 2 : 1));
    return body.size() - in.rest().size();
}

/// How much of a query event comes before its text.
std::size_t plain_bytes_of_query(std::string_view body) {
    WireReader in(body);
    in.bytes(8);
    const std::size_t database_bytes = in.byte() + 1;
    in.bytes(2);
    return query_head_bytes + in.little_endian(2) + database_bytes;
}

}  // namespace

Fault purged_binlog(std::string_view detail) {
    return Fault("the binlog that it needs has been purged or replaced ({})", detail)
        .advising("Raise binlog_expire_logs_seconds on the source.");
}

Binlog::Binlog(Connection& source) : source_(source) {
    source.query(
        fmt::format("SET @master_binlog_checksum = @@global.binlog_checksum, @master_heartbeat_period = {0}, "
                    "@source_binlog_checksum = @@global.binlog_checksum, @source_heartbeat_period = {0}, "
                    "@mariadb_slave_capability = 4, net_write_timeout = 3600",
                    heartbeat_nanoseconds));
}

Binlog::Binlog(Connection& source, const Position& start) : Binlog(source) {
    (source.is_mariadb() ? request_from_mariadb : request_from_mysql)(source, start);
}

BinlogPlace Binlog::start_of(Connection& source, const std::string& file) {
    Binlog binlog(source);
    request_file(source, file);
    while (binlog.receive()[type_offset] != format_description) {
    }
    return binlog.place_;
}

Event Binlog::next() {
    while (true) {
        const std::string_view unpacked = payload_ ? next_in_payload() : std::string_view();
        if (const std::optional<Event> event = interpret(unpacked.empty() ? receive() : unpacked)) {
            has_begun_ = true;
            return *event;
        }
    }
}

/// The next event from the source, without its checksum.
std::string_view Binlog::receive() {
    constexpr unsigned cannot_read_binlog = 1236;
    std::string_view packet;
    try {
        packet = source_.read_packet();
    } catch (const SourceError& error) {
        if (error.code() != cannot_read_binlog || has_begun_) {
            throw;
        }
        throw purged_binlog(error.message());
    }
    if (!packet.starts_with('\0') || packet.size() <= header_bytes) {
        throw Error(SqlState::connection_failure, "the source has stopped sending its binlog");
    }
    const std::string_view event = packet.substr(1);
    const std::uint8_t type = event[type_offset];
    if (type == format_description) {
        has_checksums_ = event[event.size() - checksum_bytes - 1] == 1;
    }
    // Those that the source makes up as it sends may differ from the file in this.
    const bool is_made_up = type == rotate || type == format_description || type == heartbeat_v2 ||
                            type == static_cast<std::uint8_t>(EventType::heartbeat);
    if (type == rotate || type == format_description || !is_made_up) {
        note_place(event);
    }
    return has_checksums_ && !is_made_up ? checked(event) : event;
}

/// A rotation names the next file, after an offset of 8 bytes. That file's first event describes its format.
void Binlog::note_place(std::string_view event) {
    WireReader in(event);
    const std::uint32_t time = in.little_endian(4);
    const std::uint8_t type = in.byte();
    const std::uint32_t server = in.little_endian(4);
    in.bytes(4);
    const std::uint64_t next_offset = in.little_endian(4);
    if (type == rotate) {
        event.remove_suffix(ends_in_checksum(event) ? checksum_bytes : 0);
        place_ = {.file = std::string(event.substr(header_bytes + 8))};
    } else if (type == format_description) {
        place_.server = server;
        place_.file_created = time;
    } else {
        place_.offset = std::max(place_.offset, next_offset);
    }
}

/// A payload has fields of a kind, a size and a value, up to the kind 0, and then the events of one transaction.
void Binlog::open_payload(std::string_view body) {
    constexpr std::uint64_t compression_field = 2;
    StreamCodec codec = StreamCodec::none;
    WireReader in(body);
    while (const std::uint64_t field = in.length_encoded()) {
        WireReader value(in.bytes(in.length_encoded()));
        if (field == compression_field && value.length_encoded() == 0) {
            codec = StreamCodec::zstd;
        }
    }
    payload_ = decompressing(codec, source_of(in.rest()));
}

/// Empty at the end.
std::string_view Binlog::next_in_payload() {
    while (true) {
        const std::string_view rest = std::string_view(unpacked_).substr(unpacked_read_);
        if (rest.size() >= header_bytes) {
            const std::size_t size = std::max(header_bytes, WireReader(rest.substr(size_offset)).little_endian(4));
            if (size <= rest.size()) {
                unpacked_read_ += size;
                return rest.substr(0, size);
            }
        }
        unpacked_.erase(0, std::exchange(unpacked_read_, 0));
        const std::optional<std::string_view> more = payload_();
        if (!more) {
            payload_ = nullptr;
            return {};
        }
        unpacked_ += *more;
    }
}

std::string_view Binlog::without(std::string_view body, std::size_t begin, std::size_t count) {
    WireReader in(body);
    rewritten_ = in.bytes(begin);
    in.bytes(count);
    return rewritten_ += in.rest();
}

/// MariaDB's compressed bytes follow their size, and that follows a byte whose low bits tell its width.
std::string_view Binlog::inflated(std::string_view body, std::size_t plain_bytes) {
    WireReader in(body);
    rewritten_ = in.bytes(plain_bytes);
    in.bytes(in.byte() & 7);
    const ByteSource next = decompressing(StreamCodec::deflate, source_of(in.rest()));
    while (const std::optional<std::string_view> piece = next()) {
        rewritten_ += *piece;
    }
    return rewritten_;
}

std::optional<Event> Binlog::interpret(std::string_view bytes) {
    WireReader in(bytes);
    Event event{.time = static_cast<std::uint32_t>(in.little_endian(4))};
    const std::uint8_t type = in.byte();
    event.type = static_cast<EventType>(type);
    event.server = in.little_endian(4);
    in.bytes(8);
    const bool is_ignorable = (in.little_endian(2) & ignorable_flag) != 0;
    event.body = in.rest();

    switch (event.type) {
        case EventType::write_rows:
        case EventType::update_rows:
        case EventType::delete_rows:
        case EventType::partial_update_rows:
            in.bytes(rows_head_bytes);
            event.body = without(event.body, rows_head_bytes, in.little_endian(2));
            return event;
        case EventType::query:
        case EventType::commit:
        case EventType::table_map:
        case EventType::heartbeat:
        case EventType::mysql_gtid:
        case EventType::xa_prepare:
        case EventType::mysql_tagged_gtid:
        case EventType::mariadb_gtid: return event;
    }
    switch (type) {
        case write_rows_v1 ... delete_rows_v1: event.type = rows_type(type - write_rows_v1); return event;
        case compressed_write_rows ... compressed_delete_rows:
            event.type = rows_type(type - compressed_write_rows);
            event.body = inflated(event.body, plain_bytes_of_rows(event.body, event.type));
            return event;
        case compressed_query:
            event.type = EventType::query;
            event.body = inflated(event.body, plain_bytes_of_query(event.body));
            return event;
        case load_query:  // Its head goes on with as many bytes again, about the file.
            event.type = EventType::query;
            event.body = without(event.body, query_head_bytes, query_head_bytes);
            return event;
        case heartbeat_v2: event.type = EventType::heartbeat; return event;
        case transaction_payload: open_payload(event.body); return std::nullopt;
        case incident: throw Fault("the source has noted that its binlog lacks some changes");
        case anonymous_gtid:
            throw Fault("the binlog has a transaction without a GTID").advising("Set gtid_mode = ON on the source.");
        default:
            if (!is_ignorable && std::ranges::count(types_without_effect, type) == 0) {
                throw Fault("the binlog has an event of the unknown type {}", type);
            }
            return std::nullopt;
    }
}

}  // namespace howdah::mysql
