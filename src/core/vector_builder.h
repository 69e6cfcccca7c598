#pragma once
#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "core/vector.h"

namespace howdah {

/// Makes a flat vector row by row. It copies string bytes.
class VectorBuilder {
public:
    explicit VectorBuilder(Type type);

    const Type& type() const { return type_; }
    std::size_t size() const { return size_; }

    /// Requires: T is the type's physical number type.
    template <typename T>
    void append_number(T value) {
        std::memcpy(next_slot(sizeof(T)), &value, sizeof(T));
    }
    /// Requires: a FixedString is padded already.
    void append_string(std::string_view text);
    /// Requires: the type is Nullable.
    void append_null();
    void append_default();
    void append_value(const Value& value);
    /// Requires: `source`, of any layout, has the same physical shape.
    void append_row(const Vector& source, std::size_t row);

    /// The builder of an array's elements (0) or of a tuple's field. Fill it, then call `close_nested`.
    VectorBuilder& child(std::size_t index) { return children_[index]; }
    void close_nested();

    /// Leaves the builder empty and ready for more.
    Vector finish();

private:
    std::byte* next_slot(std::size_t width);
    /// The default of the type without Nullable.
    void append_zero();

    Type type_;
    std::size_t size_ = 0;
    CountedVector<std::byte> values_;
    CountedVector<std::uint8_t> nulls_;  // Reaches only as far as the last NULL.
    std::shared_ptr<Arena> strings_;
    std::vector<VectorBuilder> children_;
};

}  // namespace howdah
