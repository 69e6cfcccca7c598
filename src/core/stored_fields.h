// The stored form of a structure, said once for both directions:
//
//     void stored_fields(Is<Point> auto& point, auto& visit) { visit(point.x, point.y); }
//
// Such a function lies in the namespace of its structure, or in `howdah`, and not in an unnamed one.
#pragma once
#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include "core/bytes.h"

namespace howdah {

template <typename T, typename Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

/// Writes numbers, enums, strings, types, containers of those, and whatever has `stored_fields`.
class StoredWriter {
public:
    explicit StoredWriter(ByteWriter& out) : out_(out) {}

    void operator()(const auto&... fields) { (write(fields), ...); }

private:
    void write(const std::string& text) { out_.write_string(text); }
    void write(const Type& type) { out_.write_type(type); }

    template <typename T>
    void write(const T& value) {
        if constexpr (std::is_class_v<T>) {
            stored_fields(value, *this);
        } else {
            out_.write_varint(static_cast<std::uint64_t>(value));
        }
    }

    template <typename T>
    void write(const std::optional<T>& value) {
        write(value.has_value());
        if (value) {
            write(*value);
        }
    }

    template <typename T>
    void write(const std::vector<T>& values) {
        write(values.size());
        for (const T& value : values) {
            write(value);
        }
    }

    ByteWriter& out_;
};

/// Reads what StoredWriter wrote.
class StoredReader {
public:
    explicit StoredReader(ByteReader& in) : in_(in) {}

    void operator()(auto&... fields) { (read(fields), ...); }

    template <typename T>
    T next() {
        T value{};
        read(value);
        return value;
    }

private:
    void read(std::string& text) { text = in_.read_string(); }
    void read(Type& type) { type = in_.read_type(); }

    template <typename T>
    void read(T& value) {
        if constexpr (std::is_class_v<T>) {
            stored_fields(value, *this);
        } else {
            value = static_cast<T>(in_.read_varint());
        }
    }

    template <typename T>
    void read(std::optional<T>& value) {
        value = next<bool>() ? std::optional(next<T>()) : std::nullopt;
    }

    template <typename T>
    void read(std::vector<T>& values) {
        values.resize(read_count(in_));
        for (T& value : values) {
            read(value);
        }
    }

    ByteReader& in_;
};

template <typename T>
std::string to_stored_bytes(const T& value) {
    ByteWriter out;
    StoredWriter{out}(value);
    return out.finish();
}

template <typename T>
T from_stored_bytes(std::string_view bytes) {
    ByteReader in(bytes);
    return StoredReader(in).next<T>();
}

}  // namespace howdah
