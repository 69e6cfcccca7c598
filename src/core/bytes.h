// Howdah's own binary encoding, for logs, manifests and aggregate states. Little-endian.
#pragma once
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "core/vector.h"

namespace howdah {

class ByteWriter {
public:
    template <typename T>
    void write_fixed(T value) {
        write_raw({reinterpret_cast<const char*>(&value), sizeof(T)});
    }
    void write_raw(std::string_view bytes) { bytes_.append(bytes); }
    void write_varint(std::uint64_t value);
    /// Its length, then its bytes.
    void write_string(std::string_view text);
    void write_type(const Type& type);
    void write_value(const Value& value);
    /// Its size and plain values, but not its type.
    void write_vector(const Vector& vector);

    const std::string& bytes() const { return bytes_; }
    std::string finish() { return std::exchange(bytes_, {}); }

private:
    std::string bytes_;
};

/// Reads what ByteWriter wrote. Throws data_corrupted rather than read past the end.
class ByteReader {
public:
    explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

    template <typename T>
    T read_fixed() {
        T value;
        read_raw(sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
        return value;
    }
    std::string_view read_raw(std::size_t size);
    std::uint64_t read_varint();
    std::string_view read_string();
    Type read_type();
    Value read_value();
    /// The result owns its memory.
    Vector read_vector(const Type& type);

    bool at_end() const { return rest_.empty(); }
    std::string_view rest() const { return rest_; }

private:
    std::string_view rest_;
};

/// Throws data_corrupted unless what was read meets the condition.
void require_intact(bool condition);

/// A varint that counts things which follow it and take at least a byte each, so it is safe to make room for them.
std::size_t read_count(ByteReader& reader);

}  // namespace howdah
