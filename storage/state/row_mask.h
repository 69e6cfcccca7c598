#pragma once
#include <cstddef>
#include <memory>

#include "core/vector.h"

namespace howdah {
class ByteReader;
class ByteWriter;

/// A set of positions in one part. Immutable, and cheap to copy. Versions share the blocks in which they agree.
class RowMask {
public:
    RowMask() = default;
    explicit RowMask(Selection rows);

    std::size_t count() const;
    bool empty() const { return !data_; }
    bool contains(std::size_t row) const;
    RowMask united_with(const RowMask& other) const;

    /// As `PartView::hidden_rows` has it, for a part of `rows` rows. Made once, when it is first asked for.
    Buffer as_bytes(std::size_t rows) const;

    void write(ByteWriter& out) const;
    static RowMask read(ByteReader& in);

private:
    struct Data;
    explicit RowMask(std::shared_ptr<Data> data);

    std::shared_ptr<Data> data_;
};

}  // namespace howdah
