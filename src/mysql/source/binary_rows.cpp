// The client library would copy each value to a buffer of ours, so the packets are read here.
#include "mysql/source/binary_rows.h"

#include "core/bytes.h"
#include "mysql/fault.h"
#include "mysql/source/events.h"

namespace howdah::mysql {
namespace {

enum Command : std::uint8_t { prepare = 0x16, execute = 0x17, close = 0x19 };

/// The next packet of a list, or nothing at its end.
std::optional<std::string_view> next_in_list(Connection& source) {
    const std::string_view packet = source.read_packet();
    return packet.starts_with('\xfe') ? std::nullopt : std::optional(packet);
}

/// Zero if each value follows its length.
std::size_t width_in_row(WireType type) {
    switch (type) {
        case WireType::int8: return 1;
        case WireType::int16:
        case WireType::year: return 2;
        case WireType::int24:
        case WireType::int32:
        case WireType::float32: return 4;
        case WireType::int64:
        case WireType::float64: return 8;
        default: return 0;
    }
}

/// Each column has a packet, which ends in its type and five more bytes.
std::vector<std::size_t> read_widths(Connection& source) {
    std::vector<std::size_t> widths;
    while (const std::optional<std::string_view> packet = next_in_list(source)) {
        WireReader in(*packet);
        in.bytes(packet->size() - 6);
        widths.push_back(width_in_row(static_cast<WireType>(in.byte())));
    }
    return widths;
}

/// A row is a zero byte, a bitmap of NULLs that starts with two unused bits, and the other values.
void read_rows(Connection& source, std::span<const std::size_t> widths, const std::function<void(Cells)>& take) {
    constexpr std::size_t unused_bits = 2;
    std::vector<std::string_view> cells(widths.size());
    while (const std::optional<std::string_view> packet = next_in_list(source)) {
        WireReader in(packet->substr(1));
        const std::string_view nulls = in.bytes((unused_bits + cells.size() + 7) / 8);
        for (std::size_t column = 0; column < cells.size(); ++column) {
            cells[column] = has_bit(nulls, unused_bits + column)
                                ? std::string_view()
                                : in.bytes(widths[column] != 0 ? widths[column] : in.length_encoded());
        }
        take(cells);
    }
}

/// Hours, minutes, seconds and four bytes of microseconds. A cell leaves out the groups of zeros that it ends with.
std::int64_t clock_in(WireReader& in) {
    if (in.at_end()) {
        return 0;
    }
    const std::int64_t hours = in.byte();
    const std::int64_t minutes = hours * 60 + in.byte();
    const std::int64_t seconds = minutes * 60 + in.byte();
    return seconds * 1'000'000 + static_cast<std::int64_t>(in.at_end() ? 0 : in.little_endian(4));
}

}  // namespace

void stream_rows(Connection& source, const std::string& sql, const std::function<void(Cells)>& take) {
    source.send(prepare, sql);
    const std::string statement(WireReader(source.read_packet()).bytes(5).substr(1));
    std::vector<std::size_t> widths = read_widths(source);

    ByteWriter request;
    request.write_raw(statement);
    request.write_fixed<std::uint8_t>(0);   // No cursor.
    request.write_fixed<std::uint32_t>(1);  // Once.
    source.send(execute, request.bytes());
    source.read_packet();  // The count of columns.
    // MariaDB describes them again only if they have changed.
    if (std::vector<std::size_t> changed = read_widths(source); !changed.empty()) {
        widths = std::move(changed);
    }
    try {
        read_rows(source, widths, take);
    } catch (const Fault&) {
        read_rows(source, {}, [](Cells /*cells*/) {});
        source.send(close, statement);
        throw;
    }
    source.send(close, statement);
}

ClockReading reading_in_cell(std::string_view cell) {
    if (cell.empty()) {
        return {.date = {0, 0, 0}};
    }
    WireReader in(cell);
    return {.date = {static_cast<int>(in.little_endian(2)), in.byte(), in.byte()}, .microseconds = clock_in(in)};
}

std::int64_t time_in_cell(std::string_view cell) {
    if (cell.empty()) {
        return 0;
    }
    WireReader in(cell);
    const bool is_negative = in.byte() != 0;
    const auto days = static_cast<std::int64_t>(in.little_endian(2));
    in.bytes(2);  // More of the days, of which there are at most 34.
    const std::int64_t microseconds = days * seconds_per_day * 1'000'000 + clock_in(in);
    return is_negative ? -microseconds : microseconds;
}

}  // namespace howdah::mysql
