// What a part knows about its keys: the primary index, and whether any key repeats.
#pragma once
#include <cstdint>
#include <vector>

#include "core/chunk.h"

namespace howdah {

/// Follows one key column of sorted rows as its values pass by.
class KeyColumnTracker {
public:
    /// Clears `repeats[i]` unless row i of `values` equals the row before it, if `repeats` is not null.
    void append(const Vector& values, std::uint8_t* repeats);
    /// The column's share of the primary index.
    Vector index(const Type& type) const;

private:
    std::size_t rows_ = 0;
    std::vector<Vector> granule_starts_;
    Vector last_row_;
};

/// Clears `repeats[i]` unless row i + 1 of `values` equals row i.
void keep_repeats(const Vector& values, std::uint8_t* repeats);

}  // namespace howdah
