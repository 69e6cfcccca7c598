#pragma once
#include <cstddef>
#include <span>
#include <vector>

#include "core/vector.h"

namespace howdah {

/// Some rows, as a vector for each column. It may have rows and no columns, which is all that `count()` needs.
struct Chunk {
    std::vector<Vector> columns;
    std::size_t rows = 0;

    Chunk slice(std::size_t begin, std::size_t count) const;
    Chunk take(Selection selection) const;
    Chunk compact() const;
    std::size_t byte_size() const;
};

/// The rows of all `chunks`, in order. Requires: at least one.
Chunk concatenate(std::span<const Chunk> chunks);

}  // namespace howdah
