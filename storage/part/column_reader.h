#pragma once
#include <cstddef>
#include <cstdint>

#include "core/vector.h"

namespace howdah {

/// Reads one column of one part, for one thread. Positions count from the part's first row; any order of calls works.
/// The rows of one call lie in one block. A result may have any layout.
class ColumnReader {
public:
    virtual ~ColumnReader() = default;

    virtual Vector read(std::size_t begin, std::size_t count) = 0;

    /// The rows `begin + offsets[i]`, at a cost that follows their number. Requires: offsets ascend, and are not none.
    virtual Vector read(std::size_t begin, Selection offsets) = 0;

    /// For each of `count` rows from `begin`, clears `keep[i]` if the value is NULL, or if whether it lies in `range`
    /// differs from `inside`. It works on the encoded values. Requires: integers of up to 64 bits; flags of 0 or 1.
    virtual void keep_in_range(std::size_t begin, std::size_t count, IntegerRange range, bool inside,
                               std::uint8_t* keep);

    /// The most memory that it keeps between calls, for unpacked strings.
    virtual std::size_t most_held_bytes() const { return 0; }
};

}  // namespace howdah
