#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/type.h"

namespace howdah {

/// A general compression on top of a column's encodings.
struct Compression {
    /// The numbers are stored on disk. `usual` is LZ4 for the bytes of strings, and none for the rest.
    enum class Method : std::uint8_t { none, lz4, lz4_high, zstd, usual };
    Method method = Method::usual;
    std::uint8_t level = 0;  // 0 is the method's default.
};

/// A summary of each run of `rows_per_entry` values, by which scans skip rows. skip_index.h builds and reads it.
struct SkipIndex {
    /// The numbers are stored on disk.
    enum class Kind : std::uint8_t { minmax, set, values, tokens, ngrams };
    Kind kind = Kind::minmax;
    std::size_t rows_per_entry = 0;
    /// The most values in a set, the bits for each value in a Bloom filter of values, or the bytes of one of text.
    std::size_t size = 0;
    std::size_t hashes = 0;
    std::size_t ngram_length = 0;

    bool operator==(const SkipIndex&) const = default;
};

/// How new parts store one column. Parts that were written otherwise stay readable.
struct ColumnOptions {
    Compression compression;
    std::vector<SkipIndex> skip_indexes;
};

/// What all parts of a table have in common.
struct PartLayout {
    /// The table's columns, then any key expressions that are not columns, under their SQL text.
    Schema schema;
    /// The positions in `schema` by which rows ascend.
    std::vector<std::size_t> sorting_key;
    /// The positions that the primary index holds: a prefix of `sorting_key`.
    std::vector<std::size_t> primary_key;
    /// For the first columns of `schema`. The others have the defaults.
    std::vector<ColumnOptions> options;
};

using PartLayoutPtr = std::shared_ptr<const PartLayout>;

}  // namespace howdah
