#include "storage/part/part.h"

#include <algorithm>

namespace howdah {

void ColumnSummary::include(const ColumnSummary& other) {
    nulls += other.nulls;
    if (range && other.range) {
        range = {std::min(range->min, other.range->min), std::max(range->max, other.range->max)};
    } else if (other.range) {
        range = other.range;
    }
}

}  // namespace howdah
