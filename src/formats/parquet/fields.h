// Nested columns. Only the leaves of the schema are stored, as entries with two levels each: the definition level says
// how many of the optional or repeated nodes above the leaf are there, and the repetition level says in which list the
// entry begins a new element, 0 being a new row. Only an entry that is wholly defined has a value.
#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/vector.h"
#include "formats/parquet/metadata.h"

namespace howdah::parquet {

struct Levels {
    std::uint8_t definition = 0;
    std::uint8_t repetition = 0;
    /// The definition level from which the innermost list has an element. Below it, a field has no row at all.
    std::uint8_t presence = 0;
};

/// A column, or a part of one.
struct Field {
    std::string name;
    Type type;
    Levels levels;
    /// An array's element, a map's tuple of key and value, or a tuple's fields.
    std::vector<Field> children;
    /// Its leaves are those from `first_leaf` up to `end_leaf`.
    std::size_t first_leaf = 0;
    std::size_t end_leaf = 0;
};

struct Leaf {
    SchemaElement element;
    Levels levels;
    std::vector<std::string> path;
};

struct FieldTree {
    std::vector<Field> columns;
    std::vector<Leaf> leaves;
};

/// The entries of one leaf for some whole rows. Levels that can only be 0 are left out.
struct LeafEntries {
    std::size_t count = 0;
    CountedVector<std::uint8_t> definitions;
    CountedVector<std::uint8_t> repetitions;
    Vector values;
};

/// Throws data_corrupted.
FieldTree read_fields(std::span<const SchemaElement> schema);
std::vector<SchemaElement> schema_for(const Schema& columns);

/// The rows of `field`. `leaves` are all of the file's, of which only its own need be filled. Throws data_corrupted.
Vector assemble(const Field& field, std::span<const LeafEntries> leaves);
/// Fills in the entries of the leaves of `field`, a column, with values of their own types.
void shred(const Field& field, const Vector& rows, std::span<LeafEntries> leaves);

}  // namespace howdah::parquet
