// The pieces of PostgreSQL's binary formats. Integers are big-endian.
#pragma once
#include <array>
#include <boost/endian/conversion.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"

namespace howdah {
class Vector;

/// Dates and timestamps count from 2000-01-01, which is this many days after 1970.
inline constexpr std::int32_t postgres_epoch_days = 10'957;

/// A numeric is its count of digits, the weight of the first, its sign and its scale, then the digits: all of 16 bits.
/// A digit is four decimal places.
inline constexpr unsigned numeric_digit_places = 4;
inline constexpr unsigned numeric_base = 10'000;
inline constexpr std::uint16_t numeric_negative = 0x4000;
/// The signs of what is no number, with its text.
inline constexpr std::array<std::pair<std::uint16_t, std::string_view>, 3> numeric_specials = {
    {{0xC000, "NaN"}, {0xD000, "Infinity"}, {0xF000, "-Infinity"}}};

/// An inet is its family, its mask's bits, whether it is a cidr and its size, then the address: all bytes.
inline constexpr std::uint8_t inet_family_v4 = 2;
inline constexpr std::uint8_t inet_family_v6 = 3;

/// A jsonb is this byte, then its text.
inline constexpr char jsonb_version = 1;

/// Returns the place after the value.
template <typename Integer>
char* store_big_endian(char* place, Integer value) {
    boost::endian::native_to_big_inplace(value);
    std::memcpy(place, &value, sizeof(value));
    return place + sizeof(value);
}

template <typename Integer>
void append_big_endian(std::string& bytes, Integer value) {
    boost::endian::native_to_big_inplace(value);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

/// One row of a String vector, as `FieldReader::read_value` reads it.
void append_value(std::string& bytes, const Vector& encoded, std::size_t row);

/// Takes apart a message's body, or a value in binary format. Throws `malformed` rather than read past the end.
class FieldReader {
public:
    explicit FieldReader(std::string_view bytes, SqlState malformed = SqlState::protocol_violation)
        : rest_(bytes), malformed_(malformed) {}

    template <typename Integer>
    Integer read() {
        Integer value;
        read_bytes(sizeof(value)).copy(reinterpret_cast<char*>(&value), sizeof(value));
        return boost::endian::big_to_native(value);
    }
    std::string_view read_bytes(std::size_t size);
    std::string_view read_rest() { return read_bytes(rest_.size()); }
    /// Text that ends with a zero byte.
    std::string_view read_string();
    /// A 32-bit length and that many bytes. A length of -1 is NULL.
    std::optional<std::string_view> read_value();
    bool at_end() const { return rest_.empty(); }
    void expect_end() const;

private:
    std::string_view rest_;
    SqlState malformed_;
};

}  // namespace howdah
