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

Vector Part::skip_index(const std::string& key, const std::function<Vector()>& load) const {
    const std::lock_guard lock(skip_indexes_mutex_);
    const auto known = skip_indexes_.find(key);
    return known != skip_indexes_.end() ? known->second : skip_indexes_.emplace(key, load()).first->second;
}

}  // namespace howdah
