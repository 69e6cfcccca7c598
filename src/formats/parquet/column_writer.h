#pragma once
#include <span>
#include <string>

#include "formats/parquet/fields.h"

namespace howdah::parquet {

struct WrittenChunk {
    /// All but its offset.
    ColumnChunk chunk;
    std::string pages;
    /// False if the leaf is annotated as a string, and a value is not UTF-8.
    bool is_annotation_true = true;
};

/// Encodes and compresses one leaf of one row group. The values of `pieces` are as `to_stored` gives them.
WrittenChunk write_column_chunk(const Leaf& leaf, std::span<const LeafEntries> pieces, PageCodec codec);

}  // namespace howdah::parquet
