#include "mysql/source/events.h"

#include "mysql/fault.h"

namespace howdah::mysql {
namespace {

constexpr std::size_t uuid_bytes = 16;
constexpr std::size_t table_number_bytes = 6;

void read_mariadb_gtid(WireReader in, GtidEvent& event) {
    constexpr unsigned standalone = 0x01;
    constexpr unsigned has_commit_id = 0x02;
    constexpr unsigned has_xa_id = 0x40 | 0x80;
    constexpr unsigned starts_or_cancels_alter = 0x02 | 0x08;
    event.gtid.number = in.little_endian(8);
    event.gtid.domain = in.little_endian(4);
    const unsigned flags = in.byte();
    event.awaits_commit = (flags & standalone) == 0;
    in.bytes((flags & has_commit_id) != 0 ? 8 : 0);
    if ((flags & has_xa_id) == 0 && !in.at_end()) {
        event.has_no_effect = (in.byte() & starts_or_cancels_alter) != 0;
    }
}

/// After a version, a size and the last field that matters, each field follows its number: flags, UUID, number, tag.
Gtid read_tagged_gtid(WireReader in) {
    constexpr int numbers_before_uuid = 6;
    for (int skipped = 0; skipped < numbers_before_uuid; ++skipped) {
        in.variable_length();
    }
    std::string uuid(uuid_bytes, '\0');
    for (char& byte : uuid) {
        byte = static_cast<char>(in.variable_length());
    }
    in.variable_length();
    const std::uint64_t number = in.variable_length() / 2;  // The lowest bit is its sign.
    in.variable_length();
    const std::string_view tag = in.bytes(in.variable_length());
    return {.origin = fmt::format("{}{}{}", uuid_text(uuid), tag.empty() ? "" : ":", tag), .number = number};
}

WireColumn fixed(WireType type, std::size_t width) {
    return {.type = type, .width = static_cast<std::uint8_t>(width)};
}

WireColumn counted(WireType type, std::size_t width) {
    return {.type = type, .width = static_cast<std::uint8_t>(width), .is_counted = true};
}

WireColumn with_fraction(WireType type, std::size_t whole_bytes, std::uint8_t scale) {
    return {.type = type, .width = static_cast<std::uint8_t>(whole_bytes + (scale + 1) / 2), .scale = scale};
}

/// CHAR, ENUM and SET share a number. The first parameter tells them apart, and lends a long CHAR two bits, inverted.
WireColumn string_column(WireReader& parameters) {
    constexpr unsigned lent_bits = 0x30;
    const unsigned first = parameters.byte();
    const unsigned size = parameters.byte();
    const auto type = static_cast<WireType>(first | lent_bits);
    return type == WireType::string ? counted(type, (first & lent_bits) == lent_bits ? 1 : 2) : fixed(type, size);
}

WireColumn read_column(WireType type, WireReader& parameters) {
    switch (type) {
        case WireType::int8:
        case WireType::year: return fixed(type, 1);
        case WireType::int16: return fixed(type, 2);
        case WireType::int24:
        case WireType::date: return fixed(type, 3);
        case WireType::int32: return fixed(type, 4);
        case WireType::int64: return fixed(type, 8);
        case WireType::float32:
        case WireType::float64: return fixed(type, parameters.byte());
        case WireType::bit: {
            const unsigned odd_bits = parameters.byte();
            return fixed(type, parameters.byte() + (odd_bits > 0 ? 1 : 0));
        }
        case WireType::time: return with_fraction(type, 3, parameters.byte());
        case WireType::timestamp: return with_fraction(type, 4, parameters.byte());
        case WireType::date_time: return with_fraction(type, 5, parameters.byte());
        case WireType::decimal: {
            WireColumn column{.type = type, .precision = parameters.byte(), .scale = parameters.byte()};
            column.width = decimal_bytes(column.precision - column.scale) + decimal_bytes(column.scale);
            return column;
        }
        case WireType::varchar: return counted(type, parameters.little_endian(2) > 255 ? 2 : 1);
        case WireType::string: return string_column(parameters);
        case WireType::vector:
        case WireType::json:
        case WireType::blob:
        case WireType::geometry: return counted(type, parameters.byte());
        case WireType::old_timestamp:
        case WireType::old_time:
        case WireType::old_date_time:
            throw Fault("it stores times in the format of MySQL 5.5")
                .advising("Run ALTER TABLE ... FORCE on the source.");
        default: throw Fault("the binlog gives one of its columns the unknown type {}", static_cast<unsigned>(type));
    }
}

}  // namespace

GtidEvent::GtidEvent(const Event& event) {
    WireReader in(event.body);
    if (event.type == EventType::mariadb_gtid) {
        gtid.server = event.server;
        read_mariadb_gtid(in, *this);
    } else if (event.type == EventType::mysql_tagged_gtid) {
        gtid = read_tagged_gtid(in);
    } else {
        in.byte();
        gtid = {.origin = uuid_text(in.bytes(uuid_bytes)), .number = in.little_endian(8)};
    }
}

QueryEvent::QueryEvent(const Event& event) : microseconds_since_1970(event.time * std::int64_t{1'000'000}) {
    WireReader in(event.body);
    in.bytes(8);  // The thread, and how long it took.
    const std::size_t database_bytes = in.byte();
    has_failed = in.little_endian(2) != 0;
    WireReader variables(in.counted(2));
    database = in.bytes(database_bytes);
    in.byte();
    text = in.rest();
    while (!variables.at_end() && read_variable(variables)) {
    }
}

/// Each variable follows its code and has no size, so an unknown one ends the reading. Those that matter come first.
bool QueryEvent::read_variable(WireReader& in) {
    constexpr std::uint64_t mariadb_plain_timestamps = 1 << 24;
    constexpr unsigned too_many_databases = 254;
    switch (in.byte()) {
        case 0: has_plain_timestamps = (in.little_endian(4) & mariadb_plain_timestamps) != 0; break;
        case 1: sql_mode = in.little_endian(8); break;
        case 3:  // How AUTO_INCREMENT counts.
        case 10: in.bytes(4); break;
        case 4:
            client_collation = in.little_endian(2);
            connection_collation = in.little_endian(2);
            server_collation = in.little_endian(2);
            break;
        case 5: time_zone = in.counted(1); break;
        case 6: in.counted(1); break;  // The catalog.
        case 7:                        // The locale, and the database's collation.
        case 8: in.bytes(2); break;
        case 9: in.bytes(8); break;  // The tables of an UPDATE.
        case 11:                     // The invoker and the invoker's host.
            in.counted(1);
            in.counted(1);
            break;
        case 12:
            for (unsigned count = in.byte() % too_many_databases; count > 0; --count) {
                databases.push_back(in.bytes(in.rest().find('\0')));
                in.byte();
            }
            break;
        case 13:
        case 128: microseconds_since_1970 += static_cast<std::int64_t>(in.little_endian(3)); break;
        case 16: has_plain_timestamps = in.byte() != 0; break;
        default: return false;
    }
    return true;
}

bool QueryEvent::takes_real_as_float() const {
    return (sql_mode & 0x1) != 0;
}

bool QueryEvent::has_ansi_quotes() const {
    return (sql_mode & 0x4) != 0;
}

bool QueryEvent::has_backslash_escapes() const {
    return (sql_mode & 0x10'0000) == 0;
}

bool QueryEvent::is_strict() const {
    return (sql_mode & (0x20'0000 | 0x40'0000)) != 0;
}

XaPrepareEvent::XaPrepareEvent(const Event& event) {
    WireReader in(event.body);
    commits = in.byte() != 0;
    const std::int64_t format = in.signed_little_endian(4);
    const std::size_t global_bytes = in.little_endian(4);
    const std::size_t branch_bytes = in.little_endian(4);
    const std::string global = to_hex(in.bytes(global_bytes));
    id = fmt::format("x'{}',x'{}',{}", global, to_hex(in.bytes(branch_bytes)), format);
}

TableMapEvent::TableMapEvent(const Event& event) {
    WireReader in(event.body);
    number = in.little_endian(table_number_bytes);
    in.bytes(2);
    database = in.counted(1);
    in.byte();
    table = in.counted(1);
    in.byte();
    description = in.rest();
}

std::vector<WireColumn> TableMapEvent::columns() const {
    WireReader in(description);
    const std::string_view types = in.bytes(in.length_encoded());
    WireReader parameters(in.bytes(in.length_encoded()));
    std::vector<WireColumn> columns;
    columns.reserve(types.size());
    for (const char type : types) {
        columns.push_back(read_column(static_cast<WireType>(type), parameters));
    }
    return columns;
}

RowsEvent::RowsEvent(const Event& event)
    : in_(event.body), table_number_(in_.little_endian(table_number_bytes)), flags_(in_.little_endian(2)) {
    const std::size_t columns = in_.length_encoded();
    for (int images = event.type == EventType::update_rows ? 2 : 1; images > 0; --images) {
        const std::string_view present = in_.bytes((columns + 7) / 8);
        for (std::size_t column = 0; column < columns; ++column) {
            has_whole_rows_ = has_whole_rows_ && has_bit(present, column);
        }
    }
    has_whole_rows_ = has_whole_rows_ && event.type != EventType::partial_update_rows;
}

bool RowsEvent::checks_foreign_keys() const {
    return (flags_ & 0x2) == 0;
}

bool RowsEvent::next_row(std::span<const WireColumn> columns, std::vector<std::string_view>& values) {
    if (in_.at_end()) {
        return false;
    }
    const std::string_view nulls = in_.bytes((columns.size() + 7) / 8);
    values.resize(columns.size());
    for (std::size_t index = 0; index < columns.size(); ++index) {
        const WireColumn& column = columns[index];
        values[index] = has_bit(nulls, index) ? std::string_view()
                        : column.is_counted   ? in_.counted(column.width)
                                              : in_.bytes(column.width);
    }
    return true;
}

std::size_t decimal_bytes(unsigned digits) {
    return digits / 9 * 4 + (digits % 9 + 1) / 2;
}

}  // namespace howdah::mysql
