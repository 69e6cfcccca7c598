// Parquet's footer and page headers are in Thrift's compact protocol. They are read and written as plain trees, so the
// build needs no code generator.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace howdah::parquet {

struct ThriftValue {
    enum class Kind : std::uint8_t { boolean, i8, i32, i64, binary, list, structure, other };

    static ThriftValue boolean(bool value) { return {.kind = Kind::boolean, .number = value ? 1 : 0}; }
    static ThriftValue i8(std::int64_t value) { return {.kind = Kind::i8, .number = value}; }
    static ThriftValue i32(std::int64_t value) { return {.kind = Kind::i32, .number = value}; }
    static ThriftValue i64(std::int64_t value) { return {.kind = Kind::i64, .number = value}; }
    static ThriftValue binary(std::string value) { return {.kind = Kind::binary, .bytes = std::move(value)}; }
    static ThriftValue list(std::vector<ThriftValue> items) { return {.kind = Kind::list, .items = std::move(items)}; }

    /// Adds a field to a structure. Requires: ids ascend.
    ThriftValue&& with(std::int16_t field, ThriftValue value);

    /// A structure's field, or null.
    const ThriftValue* find(std::int16_t field) const;
    /// These two throw data_corrupted if the field is missing. A size is a number that is not negative.
    const ThriftValue& at(std::int16_t field) const;
    std::uint64_t size_at(std::int16_t field) const;
    std::int64_t number_at(std::int16_t field, std::int64_t otherwise) const;

    Kind kind = Kind::structure;
    std::int16_t id = 0;  // As a field.
    std::int64_t number = 0;
    std::string bytes;
    std::vector<ThriftValue> items;  // Of a list, or the fields of a structure.
};

/// Drops one structure from `bytes`. Throws data_corrupted.
ThriftValue take_thrift(std::string_view& bytes);
void append_thrift(std::string& out, const ThriftValue& structure);

}  // namespace howdah::parquet
