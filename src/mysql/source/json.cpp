// MySQL's binary JSON. A value follows a byte for its type. An object or an array has its count of members and its
// size; for an object, the offset and length of each key; and for each value its type, and either its offset or, if
// it fits there, itself. Counts and offsets take two bytes in the small forms, and four in the large.
#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>

#include "exec/passwords.h"
#include "mysql/source/events.h"
#include "mysql/source/values.h"

namespace howdah::mysql {
namespace {

enum JsonType : std::uint8_t {
    small_object,
    large_object,
    small_array,
    large_array,
    literal,
    int16,
    uint16,
    int32,
    uint32,
    int64,
    uint64,
    real,
    string,
    opaque = 15,
};

/// Well beyond the hundred levels that MySQL allows.
constexpr unsigned max_depth = 200;
/// No text is this many times longer than its bytes, unless members share them, and so could double it at each level.
constexpr std::size_t max_growth = 16;

Error damaged() {
    return Error(SqlState::data_corrupted, "a JSON value in the binlog is damaged");
}

/// Its count comes first, seven bits to a byte.
std::string_view read_bytes(WireReader& in) {
    std::uint64_t count = 0;
    for (unsigned shift = 0; shift < 35; shift += 7) {
        const std::uint64_t byte = in.byte();
        count |= (byte & 0x7f) << shift;
        if (byte < 0x80) {
            return in.bytes(count);
        }
    }
    throw damaged();
}

void write_string(std::string& out, std::string_view text) {
    constexpr std::string_view special = "\"\\\b\f\n\r\t";
    constexpr std::string_view letters = "\"\\bfnrt";
    out += '"';
    for (const char character : text) {
        if (static_cast<std::uint8_t>(character) >= ' ' && character != '"' && character != '\\') {
            out += character;
        } else if (const std::size_t known = special.find(character); known != std::string_view::npos) {
            out += {'\\', letters[known]};
        } else {
            out += fmt::format("\\u{:04x}", static_cast<unsigned>(character));
        }
    }
    out += '"';
}

/// The fewest digits that read back the same, with an exponent only where more than 15 places would be padding.
std::string real_text(double value) {
    constexpr int most_places = 15;
    if (!std::isfinite(value)) {
        throw damaged();
    }
    std::array<char, 32> buffer{};
    std::string digits(buffer.data(),
                       std::to_chars(buffer.begin(), buffer.end(), std::abs(value), std::chars_format::scientific).ptr);
    const int point = std::stoi(digits.substr(digits.find('e') + 1)) + 1;
    digits.resize(digits.find('e'));
    std::string text = std::signbit(value) ? "-" : "";
    const std::string mantissa = digits;
    std::erase(digits, '.');
    if (point <= -most_places || (point > most_places && std::ssize(digits) <= point)) {
        return text + fmt::format("{}e{}", mantissa, point - 1);
    }
    if (point <= 0) {
        return text + "0." + std::string(-point, '0') + digits;
    }
    digits.resize(std::max<std::size_t>(digits.size(), point + 1), '0');
    return text + digits.insert(point, ".");
}

std::string base64_lines(std::string_view bytes) {
    constexpr std::size_t bytes_per_line = 57;
    std::string lines;
    for (std::size_t done = 0; done < bytes.size(); done += bytes_per_line) {
        lines += (done > 0 ? "\n" : "") + to_base64(bytes.substr(done, bytes_per_line));
    }
    return lines;
}

/// A value of one of SQL's types.
std::string opaque_text(WireReader in) {
    const std::uint8_t type = in.byte();
    WireReader value(read_bytes(in));
    switch (static_cast<WireType>(type)) {
        case WireType::decimal: {
            const unsigned precision = value.byte();
            const unsigned scale = value.byte();
            return unpack_decimal(value.rest(), precision, std::min(scale, precision));
        }
        case WireType::date: return '"' + date_text(date_time_of_fields(value.signed_little_endian(8)).date) + '"';
        case WireType::old_time: return '"' + time_text(time_of_fields(value.signed_little_endian(8))) + '"';
        case WireType::old_timestamp:
        case WireType::old_date_time: {
            const ClockReading reading = date_time_of_fields(value.signed_little_endian(8));
            return fmt::format("\"{} {}\"", date_text(reading.date), time_text(reading.microseconds));
        }
        default: return fmt::format("\"base64:type{}:{}\"", type, base64_lines(value.rest()));
    }
}

std::string_view literal_text(std::uint8_t code) {
    constexpr std::array<std::string_view, 3> literals = {"null", "true", "false"};
    if (code >= literals.size()) {
        throw damaged();
    }
    return literals[code];
}

std::string_view from_offset(std::string_view bytes, std::size_t offset) {
    if (offset > bytes.size()) {
        throw damaged();
    }
    return bytes.substr(offset);
}

void write_value(std::string& out, std::uint8_t type, std::string_view bytes, unsigned depth);

void write_members(std::string& out, std::uint8_t type, std::string_view bytes, unsigned depth) {
    if (depth > max_depth) {
        throw damaged();
    }
    const bool is_object = type <= large_object;
    const std::size_t width = type == large_object || type == large_array ? 4 : 2;
    WireReader values(bytes);
    const std::size_t count = values.little_endian(width);
    values.bytes(width);
    WireReader keys(values.bytes(is_object ? count * (width + 2) : 0));
    const std::size_t start = out.size();
    out += is_object ? '{' : '[';
    for (std::size_t member = 0; member < count; ++member) {
        if (out.size() - start > max_growth * bytes.size()) {
            throw damaged();
        }
        out += member > 0 ? ", " : "";
        if (is_object) {
            WireReader key(from_offset(bytes, keys.little_endian(width)));
            write_string(out, key.bytes(keys.little_endian(2)));
            out += ": ";
        }
        const std::uint8_t inner = values.byte();
        const bool is_inline = inner >= literal && inner <= (width == 4 ? uint32 : uint16);
        write_value(out, inner, is_inline ? values.bytes(width) : from_offset(bytes, values.little_endian(width)),
                    depth + 1);
    }
    out += is_object ? '}' : ']';
}

void write_value(std::string& out, std::uint8_t type, std::string_view bytes, unsigned depth) {
    WireReader in(bytes);
    switch (type) {
        case small_object ... large_array: write_members(out, type, bytes, depth); break;
        case literal: out += literal_text(in.byte()); break;
        case int16:
        case int32:
        case int64: out += std::to_string(in.signed_little_endian(2 << (type - int16) / 2)); break;
        case uint16:
        case uint32:
        case uint64: out += std::to_string(in.little_endian(2 << (type - uint16) / 2)); break;
        case real: out += real_text(std::bit_cast<double>(in.little_endian(8))); break;
        case string: write_string(out, read_bytes(in)); break;
        case opaque: out += opaque_text(in); break;
        default: throw damaged();
    }
}

}  // namespace

std::string unpack_json(std::string_view bytes) {
    if (bytes.empty()) {
        return "null";
    }
    std::string text;
    write_value(text, bytes[0], bytes.substr(1), 0);
    return text;
}

}  // namespace howdah::mysql
