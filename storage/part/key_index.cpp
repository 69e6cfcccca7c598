#include "storage/part/key_index.h"

#include <numeric>

#include "core/ordering.h"
#include "storage/part/part.h"

namespace howdah {

void KeyColumnTracker::append(const Vector& values, std::uint8_t* repeats) {
    if (values.size() == 0) {
        return;
    }
    if (repeats != nullptr) {
        if (rows_ == 0 || compare_rows(last_row_, 0, values, 0) != 0) {
            repeats[0] = 0;
        }
        keep_repeats(values, repeats + 1);
    }
    std::vector<std::uint32_t> starts;
    for (std::size_t row = (granule_rows - rows_ % granule_rows) % granule_rows; row < values.size();
         row += granule_rows) {
        starts.push_back(row);
    }
    if (!starts.empty()) {
        granule_starts_.push_back(values.take(starts).compact());
    }
    last_row_ = values.slice(values.size() - 1, 1).compact();
    rows_ += values.size();
}

Vector KeyColumnTracker::index(const Type& type) const {
    if (rows_ == 0) {
        return Vector::from_values(type, {});
    }
    std::vector<Vector> pieces = granule_starts_;
    pieces.push_back(last_row_);
    return concatenate(type, pieces);
}

void keep_repeats(const Vector& values, std::uint8_t* repeats) {
    if (values.size() < 2) {
        return;
    }
    CountedVector<std::uint32_t> rows(values.size());
    std::iota(rows.begin(), rows.end(), 0);
    const Selection all = rows;
    keep_equal(values, all.first(all.size() - 1), values, all.subspan(1), repeats);
}

}  // namespace howdah
