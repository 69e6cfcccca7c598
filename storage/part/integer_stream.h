// A stream is any number of integers in encoded blocks. Every column is made of streams: of its values, its null
// flags, its arrays' offsets or its strings' codes. T is an unsigned type of up to 64 bits.
#pragma once
#include <span>
#include <vector>

#include "storage/encoding/encoded_integers.h"
#include "storage/encoding/integer_encoder.h"
#include "storage/part/extent.h"

namespace howdah {

template <typename T>
struct StreamBlock {
    std::size_t extent = 0;
    ValueBounds<T> bounds;
};

template <typename T>
class IntegerStreamWriter {
public:
    explicit IntegerStreamWriter(ExtentWriter& extents, bool is_signed = false)
        : extents_(extents), is_signed_(is_signed) {}

    /// Values that `nulls` flags are stored as copies of a neighbour, so that they widen no block's bounds.
    void append(std::span<const T> values, const std::uint8_t* nulls = nullptr);
    /// Writes the last block, and what IntegerStream reads.
    void finish(ByteWriter& directory);

private:
    void hide_nulls(std::size_t first, const std::uint8_t* nulls);
    void write_block();

    ExtentWriter& extents_;
    bool is_signed_;
    CountedVector<T> pending_;
    std::size_t leading_nulls_ = 0;  // Of `pending_`.
    std::vector<StreamBlock<T>> blocks_;
};

/// Thread-safe. Every `out` must be followed by padding.
template <typename T>
class IntegerStream {
public:
    IntegerStream(const ExtentTable& extents, ByteReader& directory);

    /// Throws data_corrupted unless it is `count` values in sound blocks, with the bounds that it claims.
    void check(std::size_t count, bool is_signed = false) const;

    ValueBounds<T> bounds(std::size_t block) const { return blocks_[block].bounds; }
    /// A block, and whatever must be held while it is read.
    struct Block : EncodedIntegers<T> {
        Owner unpacked;
    };
    Block block(std::size_t block) const;

    /// Whether it is plain to see that these rows have one value.
    bool is_constant(std::size_t begin, std::size_t count) const;
    void decode(std::size_t begin, std::size_t count, T* out) const;
    /// Borrows the file's bytes where they are a plain array.
    Buffer read(std::size_t begin, std::size_t count) const;
    /// The rows `begin + offsets[i]`. Requires: offsets never descend.
    Buffer read(std::size_t begin, Selection offsets) const;

private:
    const ExtentTable& extents_;
    std::vector<StreamBlock<T>> blocks_;
};

/// Checks a stream of `rows + 1` offsets, which must start at 0 and never descend. Returns the last.
std::uint64_t check_offsets(const IntegerStream<std::uint64_t>& offsets, std::size_t rows);

}  // namespace howdah
