#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "catalog/dictionary.h"
#include "core/chunk.h"
#include "exec/operators/key_index.h"

namespace howdah {

/// The positions of the key's columns.
std::vector<std::size_t> dictionary_key(const TableDefinition& dictionary);
/// The type in which a key is looked up: integers get 64 bits, so that no other number wraps around to a key.
Type lookup_type(const Type& key);

/// For each distinct key of some rows, all the rows that have it.
class RowsByKey {
public:
    explicit RowsByKey(Chunk keys);

    const KeyIndex& index() const { return index_; }
    /// In their order. None for `KeyIndex::not_found`.
    Selection rows_of(std::uint32_t key) const;

private:
    KeyIndex index_;
    CountedVector<std::uint32_t> starts_;
    CountedVector<std::uint32_t> rows_;
};

/// A dictionary's rows at one time. Thread-safe.
class LoadedDictionary {
public:
    /// `rows` have the dictionary's columns. Without ranges, only the first row of each key is kept.
    LoadedDictionary(const TableDefinition& dictionary, Chunk rows);

    const Chunk& rows() const { return rows_; }
    /// A column, and after its last row the attribute's default.
    const Vector& with_default(std::size_t column) const { return with_defaults_[column]; }

    /// Each key's row as a UInt32, or the number of rows where there is none. The arguments are the key's columns in
    /// their `lookup_type`, and with ranges then a point in the `lookup_type` of their start.
    Vector find(std::span<const Vector> arguments, std::size_t count) const;

private:
    struct Range {
        Int128 start;
        Int128 end;
        auto operator<=>(const Range&) const = default;
    };

    std::uint32_t find_range(Selection candidates, Int128 point) const;

    Chunk rows_;
    std::vector<Vector> with_defaults_;
    std::optional<RowsByKey> by_key_;
    bool has_ranges_ = false;
    bool prefers_last_range_ = false;
    CountedVector<Range> ranges_;
};

}  // namespace howdah
