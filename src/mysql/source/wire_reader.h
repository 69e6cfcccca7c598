#pragma once
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "core/error.h"

namespace howdah::mysql {

/// Reads MySQL's encodings of numbers. Throws data_corrupted rather than read past the end.
class WireReader {
public:
    explicit WireReader(std::string_view bytes) : rest_(bytes) {}

    std::string_view bytes(std::size_t count) {
        if (count > rest_.size()) [[unlikely]] {
            throw Error(SqlState::data_corrupted, "an event or a row from the source is cut short");
        }
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    /// These two read unsigned integers of up to eight bytes.
    std::uint64_t little_endian(std::size_t width) {
        std::uint64_t number = 0;
        unsigned shift = 0;
        for (const char byte : bytes(width)) {
            number |= std::uint64_t{static_cast<std::uint8_t>(byte)} << (shift % 64);
            shift += 8;
        }
        return number;
    }
    std::uint64_t big_endian(std::size_t width) {
        std::uint64_t number = 0;
        for (const char byte : bytes(width)) {
            number = number << 8 | static_cast<std::uint8_t>(byte);
        }
        return number;
    }
    std::uint8_t byte() { return bytes(1)[0]; }

    /// Requires: a width from 1 to 8.
    std::int64_t signed_little_endian(std::size_t width) {
        const std::size_t spare = 64 - 8 * width;
        return static_cast<std::int64_t>(little_endian(width) << spare) >> spare;
    }

    /// One byte below 251; or 252, 253 or 254, and then two, three or eight bytes.
    std::uint64_t length_encoded() {
        const std::uint8_t first = byte();
        return first < 252 ? first : little_endian(first == 254 ? 8 : first - 250);
    }

    /// The encoding of MySQL 8.3's newer events: the first byte ends in a one bit for each byte that follows.
    std::uint64_t variable_length() {
        const std::uint8_t first = byte();
        const int more = std::countr_one(first);
        return more == 8 ? little_endian(8) : (little_endian(more) << 8 | first) >> (more + 1);
    }

    /// Bytes that follow their count, which takes `width` bytes.
    std::string_view counted(std::size_t width) { return bytes(little_endian(width)); }

    std::string_view rest() const { return rest_; }
    bool at_end() const { return rest_.empty(); }

private:
    std::string_view rest_;
};

inline bool has_bit(std::string_view bitmap, std::size_t position) {
    return (bitmap[position / 8] >> position % 8 & 1) != 0;
}

}  // namespace howdah::mysql
