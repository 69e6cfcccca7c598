#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/memory.h"
#include "core/type.h"
#include "core/value.h"

namespace howdah {
struct Dictionary;

/// The rows that sources put in a chunk. Code that takes a vector must accept any size.
inline constexpr std::size_t chunk_rows = 4096;

/// Positions of rows.
using Selection = std::span<const std::uint32_t>;

enum class Layout : std::uint8_t {
    flat,        // A value for each row.
    constant,    // One value, and one null flag, for all rows.
    dictionary,  // Strings only: a code for each row, and a Dictionary that many vectors share.
};

/// Where one array's elements are in `Vector::elements()`. Slices may overlap, leave gaps and come in any order.
struct Slice {
    std::uint32_t begin = 0;
    std::uint32_t size = 0;
};

/// A run of values of one type. Copies share their memory, and a vector never changes once it is shared.
///
/// Strings are `std::string_view`s whose bytes the vector keeps alive, and which are followed by padding.
/// Arrays are Slices of one vector of elements. Tuples are a vector for each field. Those are always flat.
/// The value under a NULL is safe to read, and means nothing.
class Vector {
public:
    Vector() = default;

    /// Flat and uninitialised, to be filled through `mutable_values`. Requires: a number or a string.
    static Vector allocate(Type type, std::size_t size);
    /// Flat. For strings, `keep_alive` the bytes.
    static Vector from_buffer(Type type, std::size_t size, Buffer values);
    static Vector from_codes(Type type, std::size_t size, Buffer codes, std::shared_ptr<const Dictionary> dictionary);
    static Vector from_slices(Type type, std::size_t size, Buffer slices, const Vector& elements);
    static Vector from_fields(Type type, std::size_t size, std::vector<Vector> fields);
    static Vector from_values(const Type& type, std::span<const Value> values);
    /// Flat, with a copy of the bytes.
    static Vector from_strings(Type type, std::span<const std::string_view> strings);
    static Vector constant(const Type& type, const Value& value, std::size_t size);
    /// A constant of the type's default: 0, '', [], an Enum's first value, or NULL if the type is Nullable.
    static Vector defaults(const Type& type, std::size_t size);

    const Type& type() const { return type_; }
    std::size_t size() const { return size_; }
    Layout layout() const { return layout_; }
    bool is_flat() const { return layout_ == Layout::flat; }
    bool is_constant() const { return layout_ == Layout::constant; }
    bool is_dictionary() const { return layout_ == Layout::dictionary; }

    /// Requires: flat or constant, and T is as wide as the physical type (Slice for arrays).
    template <typename T>
    const T* values() const {
        return values_.as<const T>();
    }
    template <typename T>
    T* mutable_values() {
        return values_.as<T>();
    }
    const Buffer& buffer() const { return values_; }
    const std::uint32_t* codes() const { return values_.as<const std::uint32_t>(); }
    const std::shared_ptr<const Dictionary>& dictionary() const { return dictionary_; }
    const Vector& elements() const { return (*children_)[0]; }
    /// Each has a row for each stored tuple: one, if this is constant.
    std::span<const Vector> fields() const { return *children_; }

    /// 1 for each NULL and 0 for the others; a null pointer if there is none. Only Nullable types have any.
    const std::uint8_t* nulls() const { return nulls_.as<const std::uint8_t>(); }
    const Buffer& null_buffer() const { return nulls_; }
    bool is_null(std::size_t row) const { return nulls_ && nulls()[is_constant() ? 0 : row] != 0; }
    /// The same values with these flags, and the type made Nullable.
    Vector with_nulls(Buffer nulls) const;
    /// The same values, those under NULLs included, and the type no longer Nullable.
    Vector without_nulls() const;
    /// The same memory, meaning something else. Requires: the same physical shape.
    Vector with_type(Type type) const;

    /// Holds the bytes that this vector's strings point to.
    void keep_alive(Owner owner);
    /// For strings that point into `source`'s strings, whatever its layout.
    void keep_alive(const Vector& source);

    /// The same rows in the flat layout. Free if it is flat already. String bytes are not copied.
    Vector flatten() const;
    /// Rows [begin, begin + count), without copying.
    Vector slice(std::size_t begin, std::size_t count) const;
    /// These rows, in any order, repeats allowed. Keeps the layout; string bytes and elements are not copied.
    Vector take(Selection rows) const;
    /// One row, as a constant of `count` rows.
    Vector repeat(std::size_t row, std::size_t count) const;
    /// A flat copy that holds only what its rows need: for a few rows that will be kept long.
    Vector compact() const;

    /// Any layout.
    std::string_view string_at(std::size_t row) const;
    Value value_at(std::size_t row) const;
    /// The bytes that the rows would take if flat, string bytes and elements included.
    std::size_t byte_size() const;

private:
    /// The same vector with no rows' memory: what `take`, `slice` and their like start from.
    Vector emptied(std::size_t size, Layout layout) const;

    Type type_;
    std::size_t size_ = 0;
    Layout layout_ = Layout::flat;
    bool has_owner_list_ = false;  // Whether `string_bytes_` is a list of owners that this vector began.
    Buffer values_;
    Buffer nulls_;
    Owner string_bytes_;
    std::shared_ptr<const Dictionary> dictionary_;
    std::shared_ptr<const std::vector<Vector>> children_;
};

/// The strings that codes stand for. Its address identifies it, so hold it while you remember work by code.
struct Dictionary {
    /// Flat, without NULLs. Entries may repeat.
    Vector values;
    /// `hash_bytes` of each entry as a `std::uint64_t`, or nothing.
    Buffer hashes;
    /// If false, entries are still being filled in, and only those named by codes that you were given may be read.
    bool is_complete = true;
};

/// The rows of all `pieces`, in order. Flat, unless they share one dictionary. String bytes are not copied.
Vector concatenate(const Type& type, std::span<const Vector> pieces);

/// Writes the positions of the non-zero `flags` to `rows`, which has room for `count` and padding. Returns how many.
std::size_t select_flagged(const std::uint8_t* flags, std::size_t count, std::uint32_t* rows);

inline std::string_view Vector::string_at(std::size_t row) const {
    if (is_dictionary()) {
        return dictionary_->values.values<std::string_view>()[codes()[row]];
    }
    return values<std::string_view>()[is_constant() ? 0 : row];
}

}  // namespace howdah
